"""changedet.h in ctypes, which releases the GIL for each call."""

import ctypes
import os
from ctypes import POINTER as Pointer
from ctypes import (
    Structure,
    c_char_p,
    c_double,
    c_float,
    c_int32,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from pathlib import Path

from .errors import Error, Status


class Growable(Structure):
    """A struct that tells the library its size."""

    def __init__(self, *fields: object) -> None:
        super().__init__(*fields, struct_size=ctypes.sizeof(self))


class Points(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("count", c_size_t),
        ("stride", c_size_t),
        ("x_offset", c_int32),
        ("y_offset", c_int32),
        ("z_offset", c_int32),
        ("intensity_type", c_int32),
        ("intensity_offset", c_int32),
        ("has_colour", c_int32),
        ("colour_offset", c_int32),
    )


class Image(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("width", c_int32),
        ("height", c_int32),
        ("stride", c_size_t),
        ("format", c_int32),
    )


class CalibratedImage(Growable):
    _fields_ = (
        ("image", Image),
        ("fx", c_double),
        ("fy", c_double),
        ("cx", c_double),
        ("cy", c_double),
        ("camera_from_sensor", c_void_p),
        ("struct_size", c_size_t),
    )


class Timing(Structure):
    _fields_ = (
        ("has_time", c_int32),
        ("time_s", c_double),
        ("point_time_type", c_int32),
        ("point_time_offset", c_int32),
    )


class Scan(Growable):
    _fields_ = (
        ("points", Points),
        ("world_from_sensor", c_void_p),
        ("images", Pointer(CalibratedImage)),
        ("image_count", c_size_t),
        ("lidar", c_uint32),
        ("merged", c_int32),
        ("timing", Timing),
        ("struct_size", c_size_t),
    )


class Photo(Growable):
    _fields_ = (
        ("image", Image),
        ("world_from_camera", c_void_p),
        ("timing", Timing),
        ("struct_size", c_size_t),
    )


class Box(Structure):
    _fields_ = (("min", c_double * 3), ("max", c_double * 3))


class Footprint(Structure):
    _fields_ = (("xy", Pointer(c_double * 2)), ("count", c_size_t))


class Change(Structure):
    _fields_ = (
        ("id", c_uint64),
        ("kind", c_int32),
        ("sensor", c_int32),
        ("box", Box),
        ("confidence", c_float),
        ("frame", c_uint64),
        ("routine", c_int32),
        ("footprint", Footprint),
    )


class Sighting(Structure):
    _fields_ = (("frame", c_uint64), ("time_s", c_double))


class Track(Structure):
    _fields_ = (
        ("change", Change),
        ("first_seen", Sighting),
        ("last_seen", Sighting),
        ("path", Pointer(c_double * 3)),
        ("path_count", c_size_t),
    )


class Event(Structure):
    _fields_ = (("kind", c_int32), ("reason", c_int32), ("track", Track))


class Marked(Structure):
    _fields_ = (
        ("track", Track),
        ("mark", c_int32),
        ("earlier_id", c_uint64),
        ("since_s", c_double),
    )


class BlockedSector(Structure):
    _fields_ = (("lidar", c_uint32), ("from_deg", c_double), ("to_deg", c_double))


class Coverage(Structure):
    _fields_ = (
        ("compared", c_double),
        ("blocked", Pointer(BlockedSector)),
        ("blocked_count", c_size_t),
    )


class MappingSummary(Structure):
    _fields_ = (
        ("scans", c_uint64),
        ("scans_left_out", c_uint64),
        ("sharpness_m", c_double),
        ("text", c_char_p),
    )


class Summary(Structure):
    _fields_ = (("frames", c_size_t), ("compared", c_size_t), ("text", c_char_p))


class StageTime(Structure):
    _fields_ = (("stage", c_char_p), ("milliseconds", c_double))


class Fit(Structure):
    _fields_ = (("inliers", c_float), ("conflict", c_float), ("information", c_double * 36))


class Result(Structure):
    _fields_ = (
        ("status", c_int32),
        ("reason", c_char_p),
        ("milliseconds", c_double),
        ("changes", Pointer(Change)),
        ("tracks", Pointer(Track)),
        ("change_count", c_size_t),
        ("events", Pointer(Event)),
        ("event_count", c_size_t),
        ("map_from_sensor", c_double * 16),
        ("fit", Fit),
        ("moved_m", c_double),
        ("labels", c_void_p),
        ("label_count", c_size_t),
        ("times", Pointer(StageTime)),
        ("time_count", c_size_t),
        ("place", c_int64),
        ("ignored", c_int32),
        ("features", c_void_p),
        ("feature_count", c_size_t),
        ("mask", Image),
        ("owner", c_void_p),
    )


class Patch(Growable):
    _fields_ = (
        ("data", c_void_p),
        ("size", c_size_t),
        ("either", c_int32),
        ("struct_size", c_size_t),
    )


class Accepted(Structure):
    _fields_ = (("edit_id", c_int64), ("time", c_char_p), ("change", Change), ("either", c_int32))


class Ignored(Structure):
    _fields_ = (
        ("edit_id", c_int64),
        ("time", c_char_p),
        ("name", c_char_p),
        ("box", Box),
        ("place", c_int64),
    )


class Info(Structure):
    _fields_ = (
        ("id", c_char_p),
        ("format", c_int32),
        ("bytes", c_uint64),
        ("voxel_size_m", c_double),
        ("tiles", c_uint64),
        ("views", c_uint64),
        ("bounds", Box),
        ("camera_model", c_char_p),
        ("places", c_uint64),
        ("visits", c_uint64),
        ("accepted", Pointer(Accepted)),
        ("accepted_count", c_size_t),
        ("ignored", Pointer(Ignored)),
        ("ignored_count", c_size_t),
        ("ignored_polygons", Pointer(c_size_t)),
    )


library = ctypes.CDLL(str(Path(__file__).with_name("libchangedet.so")))
library.changedet_version.restype = c_char_p
library.changedet_last_error.restype = c_char_p


def call(name: str, *arguments: object) -> None:
    """Calls a function that returns a status. Integers wider than an int must come wrapped."""
    status = getattr(library, f"changedet_{name}")(*arguments)
    if status != 0:
        raise Error(os.fsdecode(library.changedet_last_error()), Status(status))


def text(value: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise Error(f"{value!r} holds a null character")
    return encoded


def choice(name: str, value: str | None, choices: tuple[str | None, ...]) -> int:
    """The number of a C enum's value, given the names of all in order."""
    if value not in choices:
        raise Error(f"{name} must be one of {choices}, not {value!r}")
    return choices.index(value)


def in_range(name: str, value: int, bits: int) -> int:
    """ctypes would wrap a number that does not fit, and so name another id."""
    if not 0 <= value < 1 << bits:
        raise Error(f"{name} cannot be {value}")
    return int(value)
