"""A camera's CameraInfo, as a pinhole and the resampling that makes its images fit one."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .messages import Unusable

Floats = NDArray[np.floating[Any]]
_FISHEYE_MODELS, _RADIAL_MODELS = ("equidistant", "fisheye"), ("plumb_bob", "rational_polynomial")


class Pinhole(NamedTuple):
    fx: float
    fy: float
    cx: float
    cy: float

    def rays(self, height: int, width: int) -> tuple[Floats, Floats]:
        """x / z for each column, and y / z for each row."""
        columns, rows = np.arange(width)[None], np.arange(height)[:, None]
        return (columns - self.cx) / self.fx, (rows - self.cy) / self.fy


@dataclass(frozen=True)
class Calibration:
    pinhole: Pinhole
    """Of the whole sensor."""
    window: tuple[int, int, int, int]
    """The x, y, width and height of the part that the images show."""
    model: str = ""
    distortion: tuple[float, ...] = ()
    offset_m: tuple[float, float] = (0, 0)
    """Added to a point's x and y, for the second camera of a stereo pair."""

    def rectify(self, pixels: NDArray[Any]) -> tuple[NDArray[Any], Pinhole]:
        """The image may be binned or scaled down."""
        height, width = pixels.shape[:2]
        left, top, full_width, full_height = self.window
        scale_x, scale_y = width / full_width, height / full_height
        if abs(scale_x / scale_y - 1) > 0.02:
            sizes = f"{width}x{height}, and their CameraInfo {full_width}x{full_height}"
            raise Unusable(f"the images are {sizes}")
        fx, fy, cx, cy = self.pinhole
        centre = (cx - left + 0.5) * scale_x - 0.5, (cy - top + 0.5) * scale_y - 0.5
        pinhole = Pinhole(fx * scale_x, fy * scale_y, *centre)
        if not any(self.distortion):
            return pixels, pinhole
        sources, outside = _source_pixels(pinhole, self.model, self.distortion, height, width)
        rectified = pixels.reshape(height * width, -1).take(sources, axis=0)
        rectified[outside] = 0
        return rectified, pinhole


def is_rectified(image_topic: str) -> bool:
    """By image_pipeline's names, such as image_rect_color, or a `rect` namespace."""
    return any(word.startswith("rect") for word in image_topic.replace("/", "_").split("_"))


def calibration_of(info: Any, rectified: bool) -> Calibration:
    """P describes rectified images, and K and D raw ones."""
    k, d, p = (np.ravel(getattr(info, n if hasattr(info, n) else n.upper())) for n in "kdp")
    roi = info.roi
    window = roi.x_offset, roi.y_offset, roi.width or info.width, roi.height or info.height
    if not (k[0] > 0 and k[4] > 0 and all(window[2:]) and np.isfinite([*k, *d, *p]).all()):
        raise Unusable("the camera is not calibrated: its CameraInfo has no focal length or size")
    if rectified and p[0] > 0 and p[5] > 0:
        offset_m = float(p[3] / p[0]), float(p[7] / p[5])
        return Calibration(Pinhole(*p[[0, 5, 2, 6]].tolist()), window, offset_m=offset_m)
    distortion, model = () if rectified else tuple(d.tolist()), info.distortion_model
    if any(distortion) and (model not in _FISHEYE_MODELS + _RADIAL_MODELS or any(distortion[8:])):
        raise Unusable(f"the distortion model '{model}' is not known; use the rectified images")
    return Calibration(Pinhole(*k[[0, 4, 2, 5]].tolist()), window, model, distortion)


def _distorted(x: Floats, y: Floats, model: str, d: tuple[float, ...]) -> tuple[Floats, Floats]:
    """Kannala and Brandt's model, or Brown and Conrady's, with OpenCV's order of coefficients."""
    polyval, r2 = np.polynomial.polynomial.polyval, x * x + y * y
    if model in _FISHEYE_MODELS:
        radius = np.maximum(np.sqrt(r2), 1e-9)
        angle = np.arctan(radius)
        gain = angle * polyval(angle**2, [1, *d[:4]]) / radius
        return x * gain, y * gain
    k1, k2, p1, p2, k3, k4, k5, k6 = (*d, *[0.0] * 8)[:8]
    gain = polyval(r2, [1, k1, k2, k3]) / polyval(r2, [1, k4, k5, k6])
    return (
        x * gain + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
        y * gain + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y,
    )


@lru_cache(maxsize=8)
def _source_pixels(
    pinhole: Pinhole, model: str, distortion: tuple[float, ...], height: int, width: int
) -> tuple[NDArray[np.intp], tuple[NDArray[np.intp], ...]]:
    """For each pixel the nearest raw one, as depths must not be blended; and those without one."""
    x, y = _distorted(*pinhole.rays(height, width), model, distortion)
    column, row = np.rint(x * pinhole.fx + pinhole.cx), np.rint(y * pinhole.fy + pinhole.cy)
    inside = (column >= 0) & (column < width) & (row >= 0) & (row < height)
    return np.where(inside, row * width + column, 0).astype(np.intp), np.nonzero(~inside)
