"""A message and its pose as a Scan or a Photo.

Placing is apart from reading, so that a live caller can wait for a pose, and drop a frame unread.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from .._points import moved_points
from ..errors import Error
from ..frames import Photo, Scan
from .calibration import Calibration
from .cameras import Camera, View
from .clouds import points_of
from .depth import points_in_depth
from .images import pixels_of
from .messages import Unusable, frame_of, stamp_ns, stamp_s
from .poses import Poses
from .transforms import Matrix


class Placement(NamedTuple):
    world_from_sensor: Matrix
    sensor_from_cloud: Matrix | None = None
    """For a cloud that was published in another frame than its lidar's."""
    views: Sequence[View] = ()
    depth: Calibration | None = None
    """For a depth image."""


def place(message: Any, poses: Poses, world: str, sensor: str | None = None) -> Placement:
    """Where the sensor was at the message's stamp. Its frame is the message's, unless given."""
    published, time_ns = frame_of(message), stamp_ns(message)
    world_from_sensor = poses.pose(world, sensor or published, time_ns)
    if not sensor or sensor == published:
        return Placement(world_from_sensor)
    world_from_cloud = poses.pose(world, published, time_ns)
    return Placement(world_from_sensor, np.linalg.inv(world_from_sensor) @ world_from_cloud)


def with_views(
    placement: Placement, scan: Any, cameras: Sequence[Camera], poses: Poses, world: str
) -> Placement:
    """Adds each camera's image of the scan's moment."""
    views = [c.view(stamp_ns(scan), placement.world_from_sensor, poses, world) for c in cameras]
    return placement._replace(views=[view for view in views if view])


def scan_of(cloud: Any, placement: Placement, lidar: int = 0) -> Scan:
    points = points_in_depth(cloud, placement.depth) if placement.depth else points_of(cloud)
    if len(points) == 0:
        raise Unusable("the scan is empty")
    if placement.sensor_from_cloud is not None:
        points = moved_points(points, placement.sensor_from_cloud)
    images = [image for view in placement.views if (image := view.decode())]
    return Scan(points, placement.world_from_sensor, images, lidar, stamp_s(cloud))


def photo_of(image: Any, placement: Placement | None) -> Photo:
    if len(image.data) == 0:
        raise Unusable("the image is empty")
    pixels, order = pixels_of(image)
    if pixels.size == 0:
        raise Unusable("the image is empty")
    pose = placement.world_from_sensor if placement else None
    return Photo(pixels, pose, order, time_s=stamp_s(image))


def blank_of(message: Any, camera: bool) -> Scan | Photo:
    """For `Recorder.skip`: a frame that shows nothing, with an unusable message's time and size."""
    if camera:
        return Photo(np.zeros((1, 1), np.uint8), time_s=stamp_s(message))
    count = 0
    if hasattr(message, "encoding"):
        count = min(message.height * message.width, len(message.data))
    elif not hasattr(message, "format"):
        with suppress(Error):
            count = len(points_of(message))
    return Scan(np.zeros((count, 3), np.float32), np.eye(4), time_s=stamp_s(message))
