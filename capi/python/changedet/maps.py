"""Making a map, and keeping it up to date."""

import os
from collections.abc import Iterable, Sequence
from ctypes import (
    POINTER,
    byref,
    c_char_p,
    c_int32,
    c_int64,
    c_size_t,
    c_uint64,
    c_void_p,
    cast,
    string_at,
)
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi
from ._borrow import Borrower
from ._handle import Handle, Options, OptionValue
from .errors import Error
from .frames import Photo, Scan
from .results import (
    AcceptedChange,
    IgnoredRegion,
    MapInfo,
    MappingSummary,
    array_at,
    change_from,
    corners,
)

AnyPath = str | os.PathLike[str]
WriteMode = Literal["create", "overwrite", "extend"]
_MOVE_MAPS = 256


def _mode(mode: WriteMode) -> int:
    return _abi.choice("mode", mode, ("create", "overwrite", "extend"))


def _box(low: Sequence[float], high: Sequence[float]) -> _abi.Box:
    if len(low) != 3 or len(high) != 3:
        raise Error("a corner of a region has three coordinates")
    return _abi.Box(tuple(low), tuple(high))


def _patch(patch: bytes, either: bool = False) -> _abi.Patch:
    return _abi.Patch(cast(c_char_p(patch), c_void_p), len(patch), bool(either))


def _accepted_from(edit: _abi.Accepted) -> AcceptedChange:
    change = change_from(edit.change)
    return AcceptedChange(edit.edit_id, edit.time.decode(), change, bool(edit.either))


def _ignored_from(raw: _abi.Info, index: int) -> IgnoredRegion:
    edit, polygons = raw.ignored[index], raw.ignored_polygons[index]
    name = os.fsdecode(edit.name)
    place = edit.place if edit.place >= 0 else None
    time = edit.time.decode()
    return IgnoredRegion(edit.edit_id, time, name, *corners(edit.box), polygons, place)


def _info_from(raw: _abi.Info) -> MapInfo:
    return MapInfo(
        id=raw.id.decode(),
        format=raw.format,
        bytes=raw.bytes,
        voxel_size_m=raw.voxel_size_m,
        tiles=raw.tiles,
        views=raw.views,
        bounds=corners(raw.bounds) if raw.tiles else None,
        camera_model=raw.camera_model.decode() or None,
        places=raw.places,
        visits=raw.visits,
        accepted=[_accepted_from(edit) for edit in raw.accepted[: raw.accepted_count]],
        ignored=[_ignored_from(raw, index) for index in range(raw.ignored_count)],
    )


class Map(Handle):
    """A map file. Each edit is one transaction, and holds for detectors that are made after it."""

    def __init__(self, path: AnyPath) -> None:
        super().__init__("map", "open", _abi.text(path))
        self.path = Path(path)

    @staticmethod
    def merge(
        sources: Sequence[AnyPath], path: AnyPath, mode: WriteMode = "create", move: bool = False
    ) -> "Map":
        """Joins maps, in the first one's frame. With `move`, others may be moved to fit it."""
        names = (c_char_p * len(sources))(*map(_abi.text, sources))
        flags = _mode(mode) | (_MOVE_MAPS if move else 0)
        _abi.call("map_merge", names, c_size_t(len(names)), _abi.text(path), flags)
        return Map(path)

    def info(self) -> MapInfo:
        raw = POINTER(_abi.Info)()
        with self._lock:
            self._call("info", byref(raw))
            return _info_from(raw.contents)

    def accept(self, patches: Iterable[bytes], either: bool = False) -> list[int]:
        """Folds in changes, given as `Detector.patch` gives them. Returns an edit id for each.

        With `either`, the states before and after are both normal, as for a door.
        """
        held = list(patches)
        views = (_abi.Patch * len(held))(*(_patch(patch, either) for patch in held))
        edit_ids = (c_int64 * len(held))()
        self._call("accept", views, c_size_t(len(held)), edit_ids)
        return list(edit_ids)

    def accept_recorded(
        self, folder: AnyPath, change_ids: Iterable[int], either: bool = False
    ) -> list[int]:
        """The same, for changes in a result folder."""
        return self.accept([self._read_patch(folder, number) for number in change_ids], either)

    def _read_patch(self, folder: AnyPath, change_id: int) -> bytes:
        raw, number = _abi.Patch(), c_uint64(_abi.in_range("a change's id", change_id, 64))
        with self._lock:
            self._call("read_patch", _abi.text(folder), number, byref(raw))
            return string_at(raw.data, raw.size)

    def covers(self, patch: bytes) -> bool:
        """Whether a change has been accepted or ignored, which a running detector does not know."""
        covered = c_int32()
        self._call("covers", byref(_patch(patch)), byref(covered))
        return bool(covered.value)

    def ignore(self, low: Sequence[float], high: Sequence[float], name: str = "") -> int:
        """Reports nothing in the box between two corners. Returns the edit's id."""
        edit_id = c_int64()
        self._call("ignore", byref(_box(low, high)), _abi.text(name), byref(edit_id))
        return edit_id.value

    def ignore_geojson(self, path: AnyPath, name: str = "") -> list[int]:
        """The same for polygons in the map's coordinates. Returns an edit id for each feature."""
        return self._list("ignore_geojson", c_int64, int, _abi.text(path), _abi.text(name))

    def ignore_in_picture(
        self, place: int, low: Sequence[float], high: Sequence[float], name: str = ""
    ) -> int:
        """The same between two pixels, each an x and a y, of a camera place's picture."""
        edit_id, box = c_int64(), _box((*low, 0), (*high, 0))
        number = c_int64(_abi.in_range("place", place, 63))
        self._call("ignore_in_picture", number, byref(box), _abi.text(name), byref(edit_id))
        return edit_id.value

    def undo(self, edit_id: int) -> None:
        self._call("undo", c_int64(_abi.in_range("edit_id", edit_id, 63)))

    def forget_visit(self, place: int, visit: int) -> None:
        """Drops one visit of a camera place, counted from 0."""
        wide_place = c_int64(_abi.in_range("place", place, 63))
        self._call("forget_visit", wide_place, _abi.in_range("visit", visit, 31))

    def points(self, low: Sequence[float], high: Sequence[float]) -> NDArray[np.float64]:
        """The mapped lidar surface between two corners, one row a voxel."""
        xyz, count = c_void_p(), c_size_t()
        with self._lock:
            self._call("points", byref(_box(low, high)), byref(xyz), byref(count))
            return array_at(xyz.value, count.value * 3, np.float64, self).reshape(-1, 3).copy()

    def picture(self, place: int) -> NDArray[np.uint8] | None:
        """What a camera place looked like, in RGB, if its model keeps a picture."""
        raw = _abi.Image()
        with self._lock:
            self._call("picture", c_int64(_abi.in_range("place", place, 63)), byref(raw))
            if raw.width == 0:
                return None
            pixels = array_at(raw.data, raw.height * raw.stride, np.uint8, self)
            return pixels.reshape(raw.height, raw.width, -1)[..., ::-1].copy()  # From BGR.


class Mapper(Handle):
    """Builds a map. The file changes only when `finish` succeeds."""

    def __init__(self, path: AnyPath, mode: WriteMode = "create", **options: OptionValue) -> None:
        with Options(options) as chosen:
            super().__init__("mapper", "create", _abi.text(path), chosen._pointer, _mode(mode))
        self._path = Path(path).absolute()

    def add(self, frame: Scan | Photo) -> None:
        borrower = Borrower()
        kind, raw = borrower.frame(frame)
        self._call(f"add_{kind}", byref(raw))

    def add_cloud(self, points: NDArray[Any], world_from_cloud: ArrayLike | None = None) -> None:
        """A merged cloud with no sensor positions. In float64 it may have UTM coordinates."""
        pose = np.eye(4) if world_from_cloud is None else world_from_cloud
        self.add(Scan(points, pose, merged=True))

    def finish(self) -> Map:
        self._call("finish")
        return Map(self._path)

    def summary(self) -> MappingSummary:
        """After `finish`: how well the scans agreed with each other."""
        raw = _abi.MappingSummary()
        with self._lock:
            self._call("summary", byref(raw))
            text = os.fsdecode(raw.text)
        return MappingSummary(raw.scans, raw.scans_left_out, raw.sharpness_m, text)
