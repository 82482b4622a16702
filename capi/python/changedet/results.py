"""What detection answers, and what a map says about itself."""

import ctypes
import enum
import math
import os
import weakref
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _abi

Vector = tuple[float, float, float]
Footprint = tuple[tuple[float, float], ...]
Kind = Literal["appeared", "disappeared", "altered"]
Sensor = Literal["lidar", "camera"]
FrameStatus = Literal["ok", "lost", "unmapped"]
EventKind = Literal["began", "confirmed", "ended"]
EndReason = Literal["left", "withdrawn", "merged"]
Mark = Literal["new", "still_there", "resolved", "not_seen"]

_KINDS: tuple[Kind, ...] = ("appeared", "disappeared", "altered")
_SENSORS: tuple[Sensor, ...] = ("lidar", "camera")
STATUSES: tuple[FrameStatus, ...] = ("ok", "lost", "unmapped")
_EVENTS: tuple[EventKind, ...] = ("began", "confirmed", "ended")
_END_REASONS: tuple[EndReason | None, ...] = (None, "left", "withdrawn", "merged")
_MARKS: tuple[Mark, ...] = ("new", "still_there", "resolved", "not_seen")
_LABEL = np.dtype([("state", "u2"), ("change", "u2")])
_FEATURE = np.dtype([("x", "f4"), ("y", "f4"), ("probability", "f4"), ("score", "f4")])


class PointState(enum.IntEnum):
    UNOBSERVED = 0
    UNCHANGED = 1
    APPEARED = 2
    ALTERED = 3


@dataclass(frozen=True)
class Sighting:
    frame: int = 0
    time_s: float | None = None


@dataclass(frozen=True)
class Change:
    """Its box is in metres in the map's frame, or for the camera in pixels of `frame`.

    A lidar change's `footprint` is its outline in the map's x and y, anticlockwise. It is
    `routine` if things like it have come and gone on its spot in earlier patrols.
    """

    id: int
    kind: Kind
    sensor: Sensor
    min: Vector
    max: Vector
    confidence: float
    frame: int
    first_seen: Sighting = field(default=Sighting(), compare=False)
    last_seen: Sighting = field(default=Sighting(), compare=False)
    footprint: Footprint = field(default=(), compare=False)
    routine: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Passer:
    """Something that came and went. Its box holds its whole path."""

    change: Change
    path: list[Vector]


@dataclass(frozen=True)
class Event:
    kind: EventKind
    change: Change
    reason: EndReason | None = None  # Of "ended" only.


@dataclass(frozen=True)
class MarkedChange:
    """`earlier_id` is 0 for a new change, and `since_s` is its first sighting on any drive."""

    change: Change
    mark: Mark
    earlier_id: int
    since_s: float | None


@dataclass(frozen=True)
class BlockedSector:
    """Anticlockwise about the sensor's z, from its x."""

    lidar: int
    from_deg: float
    to_deg: float


@dataclass(frozen=True)
class Coverage:
    """`compared` is the share, 0 to 1, of the map in the route's reach that was compared."""

    compared: float
    blocked: list[BlockedSector]


@dataclass(frozen=True, eq=False)
class PoseFit:
    """How well a scan lies on the map: two shares, and the pose's 6x6 information matrix."""

    inliers: float
    conflict: float
    information: NDArray[np.float64]


@dataclass(frozen=True)
class Summary:
    """`text` is what the `detect` command ends with. It exits 3 if no frame was `compared`."""

    frames: int
    compared: int
    text: str


@dataclass(frozen=True)
class MappingSummary:
    """`text` is what the `map` command ends with."""

    scans: int
    scans_left_out: int
    sharpness_m: float
    text: str


@dataclass(frozen=True)
class AcceptedChange:
    edit_id: int
    time: str
    change: Change
    either: bool = False


@dataclass(frozen=True)
class IgnoredRegion:
    edit_id: int
    time: str
    name: str
    min: Vector
    max: Vector
    polygons: int = 0  # If there are any, `min` and `max` only bound them.
    place: int | None = None  # If set, they are pixels of that camera place's picture.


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
    low, high = corners(raw.box)
    change = Change(raw.id, kind, sensor, low, high, raw.confidence, raw.frame)
    footprint = tuple((x, y) for x, y in raw.footprint.xy[: raw.footprint.count])
    return replace(change, footprint=footprint, routine=bool(raw.routine))


def _time_from(time_s: float) -> float | None:
    return None if math.isnan(time_s) else time_s


def tracked_change(raw: _abi.Track) -> Change:
    first, last = (
        Sighting(at.frame, _time_from(at.time_s)) for at in (raw.first_seen, raw.last_seen)
    )
    return replace(change_from(raw.change), first_seen=first, last_seen=last)


def event_from(raw: _abi.Event) -> Event:
    return Event(_EVENTS[raw.kind], tracked_change(raw.track), _END_REASONS[raw.reason])


def passer_from(raw: _abi.Track) -> Passer:
    path = [(x, y, z) for x, y, z in raw.path[: raw.path_count]]
    return Passer(tracked_change(raw), path)


def marked_from(raw: _abi.Marked) -> MarkedChange:
    change = tracked_change(raw.track)
    return MarkedChange(change, _MARKS[raw.mark], raw.earlier_id, _time_from(raw.since_s))


def array_at(address: int | None, count: int, dtype: DTypeLike, owner: object) -> NDArray[Any]:
    """A read-only view of the library's memory that keeps `owner` alive."""
    if not address or count == 0:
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
    """Unless `status` is "ok", nothing was compared, and `reason` says why."""

    def __init__(self, raw: _abi.Result) -> None:
        self._kept = _Kept(raw)
        self.status: FrameStatus = STATUSES[raw.status]
        self.milliseconds: float = raw.milliseconds
        self.reason = os.fsdecode(raw.reason)
        self.changes = [tracked_change(track) for track in raw.tracks[: raw.change_count]]
        self.events = [event_from(event) for event in raw.events[: raw.event_count]]


class ScanResult(FrameResult):
    """`labels` has a record for each point: `state`, a PointState, and `change`, a change's id."""

    def __init__(self, raw: _abi.Result) -> None:
        super().__init__(raw)
        self.labels = array_at(raw.labels, raw.label_count, _LABEL, self._kept)
        self.map_from_sensor: NDArray[np.float64] = np.array(raw.map_from_sensor).reshape(4, 4)
        information = np.array(raw.fit.information).reshape(6, 6)
        self.fit = PoseFit(raw.fit.inliers, raw.fit.conflict, information)
        self.moved_m: float = raw.moved_m
        self.times: dict[str, float] = {
            time.stage.decode(): time.milliseconds for time in raw.times[: raw.time_count]
        }

    @property
    def changed(self) -> NDArray[np.bool_]:
        """For each point, whether it is part of a change."""
        return np.asarray(self.labels["state"] >= PointState.APPEARED)


class PhotoResult(FrameResult):
    """`features` has the fields x, y, probability and score, best first.

    An `ignored` photo is "ok", but was not compared: its place is in an ignored region.
    """

    def __init__(self, raw: _abi.Result) -> None:
        super().__init__(raw)
        self.place: int | None = raw.place if raw.place >= 0 else None
        self.ignored = bool(raw.ignored)
        self.features = array_at(raw.features, raw.feature_count, _FEATURE, self._kept)
        height, width = raw.mask.height, raw.mask.width
        mask = array_at(raw.mask.data, height * width, np.uint8, self._kept)
        self.mask: NDArray[np.uint8] = mask.reshape(height, width)
