"""Comparing a drive with a map, and writing the result folder."""

import os
from ctypes import POINTER, byref, c_double, c_size_t, c_uint64, c_void_p, string_at
from typing import Literal, overload

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._borrow import Borrower
from ._handle import Handle, Options, OptionValue
from ._points import columns_of
from .errors import Error
from .frames import Photo, Scan
from .maps import AnyPath, Map
from .results import (
    STATUSES,
    BlockedSector,
    Change,
    Coverage,
    FrameResult,
    MarkedChange,
    Passer,
    PhotoResult,
    ScanResult,
    Summary,
    marked_from,
    passer_from,
    tracked_change,
)


class Detector(Handle):
    """Compares one drive with a map, frame by frame. Results stay valid for as long as needed.

    `since` is the last patrol's result folder, or the bytes of its `history()`. Its open changes
    keep their ids, and it says what is routine.
    """

    def __init__(
        self, site: Map, since: AnyPath | bytes | None = None, **options: OptionValue
    ) -> None:
        with Options(options) as chosen, site._lock:
            if isinstance(since, bytes | bytearray | memoryview):
                history = bytes(since)
                chosen._call("set_history", history, c_size_t(len(history)))
            elif since is not None:
                chosen._call("read_history", _abi.text(since))
            super().__init__("detector", "create", site._pointer, chosen._pointer)

    @overload
    def detect(self, frame: Scan) -> ScanResult: ...
    @overload
    def detect(self, frame: Photo) -> PhotoResult: ...
    def detect(self, frame: Scan | Photo) -> ScanResult | PhotoResult:
        borrower = Borrower()
        kind, raw = borrower.frame(frame)
        result = POINTER(_abi.Result)()
        with self._lock:
            self._call(f"detect_{kind}", byref(raw), byref(result))
            if kind == "photo":
                return PhotoResult(result[0])
            answer = ScanResult(result[0])
        if borrower.cloud_from_points is not None:
            points_from_cloud = np.linalg.inv(borrower.cloud_from_points)
            answer.map_from_sensor = answer.map_from_sensor @ points_from_cloud
        return answer

    def changes(self) -> list[Change]:
        """Every change of this drive that still stands, by id."""
        return self._list("tracks", _abi.Track, tracked_change)

    def passers(self) -> list[Passer]:
        """What came and went during this drive, by id."""
        return self._list("passers", _abi.Track, passer_from)

    def drain_passers(self) -> list[Passer]:
        """Hands over the passers that have ended and forgets them, to keep a long run small."""
        return self._list("drain_passers", _abi.Track, passer_from)

    def marks(self) -> list[MarkedChange]:
        """`changes()`, and the earlier patrol's changes that are not among them, by id."""
        return self._list("marks", _abi.Marked, marked_from)

    def history(self) -> bytes:
        """What the next patrol's detector takes as `since`."""
        data, size = c_void_p(), c_size_t()
        with self._lock:
            self._call("history", byref(data), byref(size))
            return string_at(data, size.value)

    def coverage(self) -> Coverage:
        raw = _abi.Coverage()
        with self._lock:
            self._call("coverage", byref(raw))
            sectors = raw.blocked[: raw.blocked_count]
            blocked = [BlockedSector(at.lidar, at.from_deg, at.to_deg) for at in sectors]
        return Coverage(raw.compared, blocked)

    def map_from_drive(self) -> NDArray[np.float64] | None:
        """Carries the drive's poses into the map's frame, as of the last "ok" scan."""
        pose = POINTER(c_double)()
        with self._lock:
            self._call("map_from_drive", byref(pose))
            return np.array(pose[:16]).reshape(4, 4) if pose else None

    def patch(self, change_id: int) -> bytes:
        """What `Map.accept` needs for one of `changes()`."""
        raw = _abi.Patch()
        with self._lock:
            self._call("patch", c_uint64(_abi.in_range("change_id", change_id, 64)), byref(raw))
            return string_at(raw.data, raw.size)


class Recorder(Handle):
    """Writes the command's result folder, which changes only when `finish` succeeds."""

    def __init__(
        self,
        folder: AnyPath,
        site: Map,
        ply: Literal["states", "segments"] | None = None,
        keep_out: bool = False,
        geojson: bool = False,
        crs: str | None = None,
    ) -> None:
        colours = _abi.choice("ply", ply, (None, "states", "segments"))
        crs_name = _abi.text(crs or "")
        with site._lock:
            super().__init__(
                "recorder", "create", _abi.text(folder), site._pointer, colours, int(keep_out)
            )
        if geojson or crs:
            try:
                self._call("export_geojson", crs_name)
            except Error:
                self.close()  # Otherwise the traceback would keep the folder locked.
                raise

    def add(self, name: str, frame: Scan | Photo, result: FrameResult) -> None:
        """Call once after each `Detector.detect`."""
        borrower = Borrower()
        kind, raw = borrower.frame(frame)
        self._call(f"add_{kind}", _abi.text(name), byref(raw), result._kept.pointer)

    def skip(
        self,
        name: str,
        frame: Scan | Photo,
        status: Literal["lost", "unmapped"] = "lost",
        reason: str = "",
    ) -> None:
        """Records a frame that no detector saw. A scan may be empty, and its pose is not read."""
        borrower = Borrower()
        why = byref(borrower.timing), _abi.choice("status", status, STATUSES), _abi.text(reason)
        if isinstance(frame, Scan):
            borrower.time(frame.time_s)
            count = len(columns_of(np.asarray(frame.points))["x"]) if np.size(frame.points) else 0
            self._call("skip_scan", _abi.text(name), c_size_t(count), *why)
        else:
            self._call("skip_photo", _abi.text(name), byref(borrower.frame(frame)[1]), *why)

    def finish(self, detector: Detector) -> Summary:
        """The result has every passer, also those that were drained from the detector."""
        raw = _abi.Summary()
        with detector._lock, self._lock:
            self._call("finish", detector._pointer)
            self._call("summary", byref(raw))
            return Summary(raw.frames, raw.compared, os.fsdecode(raw.text))
