"""A bag's calibrated cameras: which colour its scans, and their images in step with those."""

import warnings
from collections.abc import Sequence
from contextlib import suppress

from ..errors import Error, Status
from ..ros import Camera, info_topic_of, pixels_of
from ..ros.calibration import is_rectified
from .storage import Storage
from .topics import CAMERA_TYPES, choose, holds_depths, info_topic


def calibrated_camera(storage: Storage, topic: str) -> Camera:
    info = info_topic(storage, topic)
    if info is None:
        cause = f"{topic} needs its CameraInfo, and the bag has no {info_topic_of(topic)}"
        raise Error(cause, Status.BAD_INPUT)
    camera = Camera(topic)
    camera.add_info(storage.first(info))
    return camera


def _is_grey(storage: Storage, topic: str) -> bool:
    with suppress(Error):
        return bool(pixels_of(storage.first(topic))[0].shape[2] == 1)
    return True


def choose_colour_topics(storage: Storage, given: Sequence[str] | None) -> list[str]:
    """Unless given, one for each CameraInfo. Grey cameras count only where none has colour."""
    images = storage.of_type(*CAMERA_TYPES)
    if given is not None:
        return list(dict.fromkeys(choose("image topic", topic, images) for topic in given))
    pictures = [t for t in images if info_topic(storage, t) and not holds_depths(storage, t)]
    pictures = [topic for topic in pictures if not _is_grey(storage, topic)] or pictures
    best: dict[str, str] = {}
    for topic in sorted(pictures, key=lambda each: (not is_rectified(each), len(each))):
        best.setdefault(info_topic_of(topic), topic)
    return sorted(best.values())


class Colouring:
    """Each camera has its own pass through the bag, so the order of recording does not matter."""

    def __init__(self, storage: Storage, topics: Sequence[str]) -> None:
        self.cameras = [calibrated_camera(storage, topic) for topic in topics]
        self._images = [storage.messages([topic]) for topic in topics]

    def read_up_to(self, time_ns: int) -> None:
        for camera, images in zip(self.cameras, self._images, strict=True):
            while not camera.has_reached(time_ns) and (found := next(images, None)):
                camera.add_image(found[1])

    def warn_of_unused(self) -> None:
        for camera in self.cameras:
            if not camera.coloured:
                warnings.warn(f"{camera.topic} coloured no scan: {camera.fault}", stacklevel=2)
