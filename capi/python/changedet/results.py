"""What detection answers, and what a map says about itself."""

import ctypes
import enum
import weakref
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _abi

Vector = tuple[float, float, float]
Kind = Literal["appeared", "disappeared", "altered"]
Sensor = Literal["lidar", "camera"]
FrameStatus = Literal["ok", "lost", "unmapped"]

_KINDS: tuple[Kind, ...] = ("appeared", "disappeared", "altered")
_SENSORS: tuple[Sensor, ...] = ("lidar", "camera")
_STATUSES: tuple[FrameStatus, ...] = ("ok", "lost", "unmapped")
_LABEL = np.dtype([("state", "u2"), ("change", "u2")])
_FEATURE = np.dtype([("x", "f4"), ("y", "f4"), ("probability", "f4"), ("score", "f4")])


class PointState(enum.IntEnum):
    UNOBSERVED = 0
    UNCHANGED = 1
    APPEARED = 2
    ALTERED = 3


@dataclass(frozen=True)
class Change:
    """Its box is in metres in the map's frame, or for the camera in pixels of `frame`."""

    id: int
    kind: Kind
    sensor: Sensor
    min: Vector
    max: Vector
    confidence: float
    frame: int


@dataclass(frozen=True)
class AcceptedChange:
    edit_id: int
    time: str
    change: Change


@dataclass(frozen=True)
class IgnoredRegion:
    edit_id: int
    time: str
    name: str
    min: Vector
    max: Vector


@dataclass(frozen=True)
class MapInfo:
    id: str
    format: int
    bytes: int
    voxel_size_m: float
    tiles: int
    views: int
    bounds: tuple[Vector, Vector] | None  # The ground plan of the tiles: z is 0.
    camera_model: str | None
    places: int
    visits: int
    accepted: list[AcceptedChange]
    ignored: list[IgnoredRegion]


def corners(box: _abi.Box) -> tuple[Vector, Vector]:
    return tuple(box.min), tuple(box.max)


def change_from(raw: _abi.Change) -> Change:
    kind, sensor = _KINDS[raw.kind], _SENSORS[raw.sensor]
    return Change(raw.id, kind, sensor, *corners(raw.box), raw.confidence, raw.frame)


def array_at(address: int | None, count: int, dtype: DTypeLike, owner: object) -> NDArray[Any]:
    """A read-only view of the library's memory that keeps `owner` alive."""
    if not address:
        return np.empty(0, dtype)
    memory = (ctypes.c_char * (count * np.dtype(dtype).itemsize)).from_address(address)
    vars(memory)["owner"] = owner
    return np.frombuffer(memoryview(memory).toreadonly(), dtype)


class _Kept:
    """Holds a result in the library for as long as one of its arrays lives."""

    def __init__(self, raw: _abi.Result) -> None:
        self.pointer = ctypes.pointer(raw)
        _abi.library.changedet_result_keep(self.pointer)
        weakref.finalize(self, _abi.library.changedet_result_release, self.pointer).atexit = False


class FrameResult:
    """Unless `status` is "ok", nothing was compared."""

    def __init__(self, raw: _abi.Result) -> None:
        self._kept = _Kept(raw)
        self.status: FrameStatus = _STATUSES[raw.status]
        self.milliseconds: float = raw.milliseconds
        self.changes = [change_from(change) for change in raw.changes[: raw.change_count]]


class ScanResult(FrameResult):
    """`labels` has a record for each point: `state`, a PointState, and `change`, a change's id."""

    def __init__(self, raw: _abi.Result) -> None:
        super().__init__(raw)
        self.labels = array_at(raw.labels, raw.label_count, _LABEL, self._kept)
        self.map_from_sensor: NDArray[np.float64] = np.array(raw.map_from_sensor).reshape(4, 4)
        self.times: dict[str, float] = {
            time.stage.decode(): time.milliseconds for time in raw.times[: raw.time_count]
        }

    @property
    def changed(self) -> NDArray[np.bool_]:
        """For each point, whether it is part of a change."""
        return np.asarray(self.labels["state"] >= PointState.APPEARED)


class PhotoResult(FrameResult):
    """`features` has the fields x, y, probability and score, best first."""

    def __init__(self, raw: _abi.Result) -> None:
        super().__init__(raw)
        self.place: int | None = raw.place if raw.place >= 0 else None
        self.features = array_at(raw.features, raw.feature_count, _FEATURE, self._kept)
        height, width = raw.mask.height, raw.mask.width
        mask = array_at(raw.mask.data, height * width, np.uint8, self._kept)
        self.mask: NDArray[np.uint8] = mask.reshape(height, width)
