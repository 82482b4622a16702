"""Tells a world's frame from a robot's, by what moves in what and by the customary names."""

import re

from ..errors import Error, Status
from .poses import Poses
from .transforms import FrameTree

_WORLD_NAMES = ("earth", "world", "map", "odom", "camera_init")  # The last is LOAM's.


def _has_world_name(frame: str) -> bool:
    return frame.rpartition("/")[2] in _WORLD_NAMES


def _resembles_world(frame: str) -> bool:
    """As `odom_lidar` does."""
    return any(map(_has_world_name, [frame, *re.split("[_/]", frame)]))


def worlds_of(tree: FrameTree, frame: str) -> list[str]:
    """The frames above it that it moves in. Some odometries hang their world below the robot."""
    above = [other for other, moves in tree.ancestors(frame).items() if moves]
    named = filter(_resembles_world, tree.frames())
    return above or sorted(other for other in named if tree.moves_in(frame, other))


def refuse_world_frame(poses: Poses, frame: str) -> None:
    """Clouds that SLAM has registered do not say where their rays came from."""
    tree = poses.tree
    moving = sorted(other for other in tree.frames() if tree.ancestors(other).get(frame))
    if (
        _has_world_name(frame)
        or (poses.odometry and frame in poses.odometry.parents)
        or (moving and (_resembles_world(frame) or not worlds_of(tree, frame)))
    ):
        choices = f" from: {', '.join(moving)}" if moving else ""
        cause = f"the clouds are in the world frame '{frame}'; choose their sensor frame{choices}"
        raise Error(cause, Status.BAD_INPUT)
