"""Scans and photos from ROS messages, as rclpy or rosbags gives them. It imports neither."""

from .cameras import Camera, info_topic_of
from .clouds import points_of
from .frames import Placement, blank_of, photo_of, place, scan_of, with_views
from .images import pixels_of
from .messages import Unusable, frame_of, name_of
from .poses import Poses
from .transforms import NoPose
from .worlds import refuse_world_frame

__all__ = [
    "Camera",
    "NoPose",
    "Placement",
    "Poses",
    "Unusable",
    "blank_of",
    "frame_of",
    "info_topic_of",
    "name_of",
    "photo_of",
    "pixels_of",
    "place",
    "points_of",
    "refuse_world_frame",
    "scan_of",
    "with_views",
]
