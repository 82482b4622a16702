"""Finds the fields of a numpy cloud, and describes them to the C ABI."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _abi
from .errors import Error

Columns = dict[str, NDArray[Any]]

_SCALARS = {np.dtype(name): code for code, name in enumerate(["f4", "u1", "u2", "u4", "f8"], 1)}
_FIELDS = {
    "x": ("x",),
    "y": ("y",),
    "z": ("z",),
    "intensity": ("intensity", "reflectivity", "reflectance", "i"),
    "rgb": ("rgb", "rgba"),
    "time": ("time", "t", "timestamp", "time_stamp", "offset_time", "time_offset"),
}


def _field(points: NDArray[Any], names: Sequence[str]) -> str | None:
    by_lower_case = {name.lower(): name for name in points.dtype.names or ()}
    return next((by_lower_case[name] for name in names if name in by_lower_case), None)


def columns_of(points: NDArray[Any]) -> Columns:
    """A view of each of x, y, z, intensity, rgb and time that the points have."""
    if points.dtype.names is None:
        if points.ndim < 2 or points.shape[-1] not in (3, 4):
            raise Error(f"points need the columns x, y, z[, intensity], not shape {points.shape}")
        rows = points.reshape(-1, points.shape[-1])
        return dict(zip(("x", "y", "z", "intensity"), rows.T, strict=False))
    records = points.reshape(-1)
    found = {
        role: records[name] for role, names in _FIELDS.items() if (name := _field(points, names))
    }
    if "time" in found and (found["time"].ndim != 1 or found["time"].dtype.kind not in "uif"):
        del found["time"]
    if not found.keys() >= set("xyz") or any(column.ndim != 1 for column in found.values()):
        raise Error(f"points need the scalar fields x, y and z, not {points.dtype.names}")
    if "rgb" in found and found["rgb"].itemsize != 4:
        raise Error("the rgb field must be four packed bytes")
    return found


def in_place(columns: Columns, timing: _abi.Timing) -> _abi.Points | None:
    """The columns as they lie in memory, if the C ABI can describe that. Fills in `timing`."""
    x = columns["x"]
    address = {role: column.ctypes.data for role, column in columns.items()}
    start, stride = min(address.values()), x.strides[0]
    if any(address[role] - start + column.itemsize > stride for role, column in columns.items()):
        return None
    if any(columns[axis].dtype != np.float32 for axis in "xyz"):
        return None
    view = _abi.Points(start, len(x), stride, *(address[axis] - start for axis in "xyz"))
    if "intensity" in columns:
        if columns["intensity"].dtype not in _SCALARS:
            return None
        view.intensity_type = _SCALARS[columns["intensity"].dtype]
        view.intensity_offset = address["intensity"] - start
    if "rgb" in columns:
        if not columns["rgb"].dtype.isnative:
            return None
        view.has_colour, view.colour_offset = 1, address["rgb"] - start
    if "time" in columns:
        if columns["time"].dtype not in _SCALARS:
            return None
        timing.point_time_type = _SCALARS[columns["time"].dtype]
        timing.point_time_offset = address["time"] - start
    return view


def packed(columns: Columns) -> NDArray[Any]:
    """A copy of the columns as records that can be read in place."""
    wider = {"time": np.float64}  # Absolute times are all equal in float32.
    types = [
        (role, column.dtype.newbyteorder("=") if role == "rgb" else wider.get(role, np.float32))
        for role, column in columns.items()
    ]
    records = np.empty(len(columns["x"]), dtype=types)
    for role, column in columns.items():
        records[role] = column
    return records


def moved_points(points: NDArray[Any], new_from_old: NDArray[Any]) -> NDArray[Any]:
    """The points in another frame, with their other fields. No-returns at (0, 0, 0) become NaN."""
    columns = columns_of(points)
    old = np.stack([columns[axis] for axis in "xyz"]).astype(np.float64)
    old[:, ~old.any(axis=0)] = np.nan
    columns.update(zip("xyz", new_from_old[:3, :3] @ old + new_from_old[:3, 3:], strict=True))
    return packed(columns)


def centred(points: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.float64]]:
    """Brings doubles near the origin, where float32 holds them. Also gives the way back."""
    columns, old_from_new = columns_of(points), np.eye(4)
    if columns["x"].itemsize <= 4:
        return points, old_from_new
    for row, axis in enumerate("xyz"):
        usable = columns[axis][np.isfinite(columns[axis]) & (columns[axis] != 0)]
        old_from_new[row, 3] = np.round(np.median(usable), -2) if len(usable) else 0
    return moved_points(points, np.linalg.inv(old_from_new)), old_from_new
