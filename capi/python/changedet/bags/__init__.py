"""Maps and detects straight from ROS bags. It needs the extra `changedet[bags]`, and no ROS."""

from ..ros import pixels_of, points_of
from .drive import Findings, detect_in_bag, map_bag
from .reader import Bag, Frame, Gap, SkippedFrames

__all__ = [
    "Bag",
    "Findings",
    "Frame",
    "Gap",
    "SkippedFrames",
    "detect_in_bag",
    "map_bag",
    "pixels_of",
    "points_of",
]
