"""The points of a depth image (REP 118)."""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import Error, Status
from .calibration import Calibration
from .images import decoded, samples_of
from .messages import Unusable

_POINT = np.dtype([(axis, np.float32) for axis in "xyz"])
_MILLIMETRES = ("16uc1", "mono16")
# compressedDepth puts a format's number and two constants before its PNG.
_HEADER = struct.Struct("<iff")


def is_depth(image: Any, topic: str) -> bool:
    """Thermal cameras also use 16 bits, so for those the topic's name decides."""
    if hasattr(image, "format"):
        return "compresseddepth" in image.format.lower()
    encoding = image.encoding.lower()
    return encoding == "32fc1" or (encoding in _MILLIMETRES and "depth" in topic.lower())


def points_in_depth(image: Any, calibration: Calibration) -> NDArray[Any]:
    """A record for each pixel, row by row, in the optical frame. NaN where there is no depth."""
    if len(image.data) == 0:
        raise Unusable("the image is empty")
    depths, pinhole = calibration.rectify(_metres(image))
    z = np.where(np.isfinite(depths) & (depths > 0), depths, np.float32("nan"))[..., 0]
    points = np.empty(z.shape, _POINT)
    for axis, ray, offset_m in zip("xy", pinhole.rays(*z.shape), calibration.offset_m, strict=True):
        points[axis] = z * ray.astype(np.float32) - offset_m
    points["z"] = z
    return points.reshape(-1)


def _metres(image: Any) -> NDArray[Any]:
    if hasattr(image, "format"):
        return _decompressed(image)
    encoding = image.encoding.lower()
    if encoding == "32fc1":
        return samples_of(image, 1, 4, "f")
    if encoding in _MILLIMETRES:
        return _from_millimetres(samples_of(image, 1, 2))
    raise Error(f"depths are in '{image.encoding}', not 16UC1 or 32FC1", Status.BAD_INPUT)


def _from_millimetres(depths: NDArray[Any]) -> NDArray[Any]:
    """Drivers saturate what is too far."""
    return np.where(depths == 0xFFFF, 0, depths) * np.float32(0.001)


def _decompressed(image: Any) -> NDArray[Any]:
    form = image.format.lower()
    if "compresseddepth" not in form or "rvl" in form:
        raise Error(f"depths are in '{image.format}', not compressedDepth's PNG", Status.BAD_INPUT)
    values = decoded(image.data[_HEADER.size :], image.format)
    if "32fc1" not in form:
        return _from_millimetres(values)
    _, a, b = _HEADER.unpack(bytes(image.data[: _HEADER.size]))  # It stores a / depth + b.
    with np.errstate(divide="ignore"):
        return np.where(values > 0, a / (values.astype(np.float32) - b), 0)
