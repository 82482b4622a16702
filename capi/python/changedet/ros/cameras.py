"""A calibrated camera, whose recent images colour the scans that were taken with them."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np

from ..errors import Error
from ..frames import CalibratedImage
from .calibration import Calibration, calibration_of, is_rectified
from .images import pixels_of
from .messages import Unusable, frame_of, stamp_ns
from .poses import Poses
from .transforms import Matrix, NoPose

_NEAR_NS = 10**8  # The poses make up for the robot's motion in that time, but not for a walker's.
_KEPT_NS, _MOST_KEPT = 10**9, 32  # For scans that come late, or wait for their pose.
_TRANSPORTS = ("compressed", "compressedDepth")


def info_topic_of(image_topic: str) -> str:
    """Where image_transport looks for it: beside the image."""
    parts = image_topic.split("/")
    return "/".join([*parts[: -2 if parts[-1] in _TRANSPORTS else -1], "camera_info"])


class Camera:
    def __init__(self, topic: str) -> None:
        self.topic = topic
        self.coloured = 0
        """How many scans it has coloured."""
        self.fault = ""
        """Why it did not colour the last scan."""
        self._info: Any = None
        self._images: deque[Any] = deque(maxlen=_MOST_KEPT)

    def add_info(self, info: Any) -> None:
        self._info = info

    def add_image(self, image: Any) -> None:
        while self._images and abs(stamp_ns(image) - stamp_ns(self._images[0])) > _KEPT_NS:
            self._images.popleft()
        self._images.append(image)

    def has_reached(self, time_ns: int) -> bool:
        return bool(self._images) and stamp_ns(self._images[-1]) >= time_ns

    def calibration(self) -> Calibration:
        if self._info is None:
            raise Unusable(f"no CameraInfo has come on {info_topic_of(self.topic)}")
        return calibration_of(self._info, is_rectified(self.topic))

    def view(
        self, time_ns: int, world_from_sensor: Matrix, poses: Poses, world: str
    ) -> "View | None":
        """Its image that is nearest in time to a scan, if one is near."""
        try:
            calibration = self.calibration()
            image, world_from_camera = self._nearest_with_pose(time_ns, poses, world)
        except Error as error:
            self.fault = str(error)
            return None
        camera_from_sensor = np.linalg.inv(world_from_camera) @ world_from_sensor
        camera_from_sensor[:2, 3] += calibration.offset_m
        return View(self, image, calibration, camera_from_sensor)

    def _nearest_with_pose(self, time_ns: int, poses: Poses, world: str) -> tuple[Any, Matrix]:
        """Live, the pose of an image that is later than the scan may not have come yet."""
        near = [image for image in self._images if abs(stamp_ns(image) - time_ns) <= _NEAR_NS]
        cause = Unusable(f"no image is stamped within {_NEAR_NS / 1e9} s of the scan")
        for image in sorted(near, key=lambda each: abs(stamp_ns(each) - time_ns)):
            try:
                return image, poses.pose(world, frame_of(image), stamp_ns(image))
            except NoPose as error:
                cause = error
        raise cause


class View(NamedTuple):
    """An image that has been chosen for a scan, and is not yet decoded."""

    camera: Camera
    image: Any
    calibration: Calibration
    camera_from_sensor: Matrix

    def decode(self) -> CalibratedImage | None:
        """A damaged image costs the scan only its colour."""
        try:
            pixels, order = pixels_of(self.image)
            if pixels.size == 0:
                raise Unusable("the image is empty")
            pixels, pinhole = self.calibration.rectify(pixels)
        except Error as error:
            self.camera.fault = str(error)
            return None
        self.camera.coloured, self.camera.fault = self.camera.coloured + 1, ""
        return CalibratedImage(pixels, *pinhole, self.camera_from_sensor, order)
