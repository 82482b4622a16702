"""Finds the frame that a bag's sensors moved in, from tf or Odometry, and says why if it cannot."""

from collections.abc import Sequence
from typing import NamedTuple

from ..errors import Error, Status
from ..ros.messages import frame_name
from ..ros.poses import Poses
from ..ros.transforms import is_usable, matrix_of
from ..ros.worlds import worlds_of
from .storage import TF_TYPES, Storage
from .topics import choose

_ODOMETRY_TYPE = "nav_msgs/msg/Odometry"


class NoPoses(Error):
    def __init__(self, cause: str) -> None:
        super().__init__(f"no poses: {cause}", Status.BAD_INPUT)


class PoseChoices(NamedTuple):
    world_frame: str | None
    odometry: str | None
    mount: Sequence[float] | None


class World(NamedTuple):
    frame: str
    odometry: str | None
    """The topic, if one is followed."""


def _follow_odometry(poses: Poses, storage: Storage, topic: str) -> str:
    """Returns the frame that its poses are in."""
    for _, message in storage.messages([topic]):
        poses.add_odometry(message)
    if poses.odometry is None:
        raise NoPoses(f"{topic} has no valid pose")
    return poses.odometry.parents[-1]


def _mount(poses: Poses, sensor: str, mount: Sequence[float] | None) -> None:
    if mount is not None:
        if len(mount) != 7 or not is_usable(tuple(mount)) or sensor in poses.mounts:
            raise Error("a mount is x, y, z, qx, qy, qz, qw, in a frame other than the sensor's")
        poses.mounts = {sensor: matrix_of(tuple(mount)), **poses.mounts}
    if poses.mount_of(sensor) is None:
        raise NoPoses(
            f"Odometry follows '{next(iter(poses.mounts))}', and no transform ties '{sensor}' to "
            "that; give the sensor's mount"
        )


def find_world(poses: Poses, storage: Storage, sensor: str, given: PoseChoices) -> World:
    """Adds Odometry to the poses if tf is not enough."""
    world_frame, odometry, mount = given
    tree, named = poses.tree, None if world_frame is None else frame_name(world_frame)
    topics = storage.of_type(_ODOMETRY_TYPE)
    start, worlds = sensor, worlds_of(tree, sensor)
    tf_suffices = bool(worlds) if named is None else tree.connects(named, sensor)
    if odometry is not None or (topics and (mount is not None or not tf_suffices)):
        odometry = choose("odometry topic", odometry, topics)
        start = _follow_odometry(poses, storage, odometry)
        worlds = list(tree.ancestors(start))
        _mount(poses, sensor, mount)
    elif mount is not None:
        raise NoPoses("a mount needs an Odometry topic, and there is none")

    if named is not None and tree.connects(named, start):
        return World(named, odometry)
    if named is None and not worlds:
        tf = ", ".join(storage.of_type(*TF_TYPES))
        raise NoPoses(
            f"neither tf nor Odometry moves '{sensor}'; "
            + (f"if its transforms were not read, choose the tf topics from: {tf}; " if tf else "")
            + "if it stood still, name a fixed frame as the world frame"
        )
    choices = list(tree.ancestors(start)) if named else worlds
    return World(choose("world frame", named, choices), odometry)
