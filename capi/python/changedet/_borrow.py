"""Lends frames to the C ABI, without a copy wherever it can describe their layout."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi
from ._points import centred, columns_of, in_place, packed
from .errors import Error
from .frames import CalibratedImage, ChannelOrder, Photo, Scan


def pose_matrix(pose: ArrayLike) -> NDArray[np.float64]:
    matrix = np.asarray(pose, dtype=np.float64)
    if matrix.shape == (3, 4):
        matrix = np.vstack([matrix, [0, 0, 0, 1]])
    if matrix.shape != (4, 4):
        raise Error(f"a pose is a 4x4 or 3x4 matrix, not of shape {matrix.shape}")
    return np.ascontiguousarray(matrix)


class Borrower:
    """Makes the C structs for one call, and keeps alive the arrays that they point into."""

    def __init__(self) -> None:
        self.timing = _abi.Timing()
        self.cloud_from_points: NDArray[np.float64] | None = None  # If a merged cloud was moved.
        self._held: list[object] = []

    def time(self, time_s: float | None) -> None:
        if time_s is not None:
            self.timing.has_time, self.timing.time_s = 1, time_s

    def pose(self, pose: ArrayLike) -> int:
        matrix = pose_matrix(pose)
        self._held.append(matrix)
        return matrix.ctypes.data

    def points(self, points: NDArray[Any]) -> _abi.Points:
        columns = columns_of(np.asarray(points))
        if len(columns["x"]) == 0:
            return _abi.Points()
        while (view := in_place(columns, self.timing)) is None:
            columns = columns_of(packed(columns))
        self._held.append(columns)
        return view

    def cloud(self, points: NDArray[Any], world_from_cloud: ArrayLike) -> tuple[_abi.Points, int]:
        """A merged cloud and its pose. In float64 it may have UTM coordinates."""
        points, self.cloud_from_points = centred(np.asarray(points))
        pose = pose_matrix(world_from_cloud) @ self.cloud_from_points
        return self.points(points), self.pose(pose)

    def image(self, image: NDArray[Any], order: ChannelOrder) -> _abi.Image:
        pixels = np.atleast_3d(image)
        if np.ndim(image) not in (2, 3) or pixels.shape[2] not in (1, 3, 4):
            raise Error(f"an image has rows, columns and 1, 3 or 4 channels, not {np.shape(image)}")
        if pixels.dtype.kind != "u" or pixels.itemsize > 2:
            raise Error(f"an image is uint8 or uint16, not {pixels.dtype}")
        height, width, channels = pixels.shape
        row_bytes = width * channels * pixels.itemsize
        rows_are_dense = pixels[:1].flags.c_contiguous and pixels.strides[0] >= row_bytes
        if not (rows_are_dense and pixels.dtype.isnative):
            pixels = np.ascontiguousarray(pixels, dtype=pixels.dtype.newbyteorder("="))
        self._held.append(pixels)
        swapped = _abi.choice("order", order, ("rgb", "bgr"))
        layout = {1: 0, 3: 1 + swapped, 4: 3 + swapped}[channels] + 5 * (pixels.itemsize - 1)
        stride = max(pixels.strides[0], row_bytes)
        return _abi.Image(pixels.ctypes.data, width, height, stride, layout)

    def frame(self, frame: Scan | Photo) -> tuple[str, _abi.Scan | _abi.Photo]:
        """The frame's word in the C functions' names, and its struct."""
        if not isinstance(frame, Scan | Photo):
            raise TypeError(f"a frame is a Scan or a Photo, not {type(frame).__name__}")
        self.time(frame.time_s)
        if isinstance(frame, Photo):
            pose = None if frame.world_from_camera is None else self.pose(frame.world_from_camera)
            return "photo", _abi.Photo(self.image(frame.image, frame.order), pose, self.timing)
        images = (_abi.CalibratedImage * len(frame.images))(*map(self._calibrated, frame.images))
        if frame.merged:
            points, pose = self.cloud(frame.points, frame.world_from_sensor)
        else:
            points, pose = self.points(frame.points), self.pose(frame.world_from_sensor)
        lidar = _abi.in_range("lidar", frame.lidar, 32)
        return "scan", _abi.Scan(
            points, pose, images, len(images), lidar, bool(frame.merged), self.timing
        )

    def _calibrated(self, given: CalibratedImage) -> _abi.CalibratedImage:
        image, pose = self.image(given.image, given.order), self.pose(given.camera_from_sensor)
        return _abi.CalibratedImage(image, given.fx, given.fy, given.cx, given.cy, pose)
