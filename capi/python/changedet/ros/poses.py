"""Where a robot's frames are, from tf and Odometry messages."""

from typing import Any

import numpy as np

from .messages import frame_name, frame_of, stamp_ns
from .transforms import FrameTree, History, Link, Matrix, NoPose, is_usable, matrix_of, sample_of


class Poses:
    """Once it has Odometry, that places the robot, and tf only ties frames to either end of it.

    A `live` one keeps ten seconds, as tf2 does. `max_gap_s` is the longest pause between two poses
    to interpolate across; by default it follows from the rate at which they come.
    """

    def __init__(self, live: bool = False, max_gap_s: float | None = None) -> None:
        self._rules = live, max_gap_s
        self.tree = FrameTree()
        self.odometry: History | None = None
        self.mounts: dict[str, Matrix] = {}
        """Frames on the robot, with their poses in the one that Odometry follows."""

    def add_tf(self, message: Any, static: bool = False, replace: bool = True) -> None:
        """`replace` says whether a static transform replaces an earlier one of its frame."""
        for stamped in message.transforms:
            child, transform = frame_name(stamped.child_frame_id), stamped.transform
            link = Link(frame_of(stamped), sample_of(transform.translation, transform.rotation))
            if not (child and link.parent and child != link.parent and is_usable(link.sample)):
                continue
            if not static:
                if child not in self.tree.timed:
                    self.tree.timed[child] = History(f"transform of '{child}'", *self._rules)
                self.tree.timed[child].add(stamp_ns(stamped), link)
            elif replace or child not in self.tree.fixed:
                self.tree.fixed[child] = link

    def follow_odometry(self) -> History:
        """From now on tf does not place the robot, even before the first Odometry message."""
        self.odometry = self.odometry or History("Odometry", *self._rules)
        return self.odometry

    def add_odometry(self, message: Any) -> None:
        sample = sample_of(message.pose.pose.position, message.pose.pose.orientation)
        if is_usable(sample):
            self.follow_odometry().add(stamp_ns(message), Link(frame_of(message), sample))
            self.mounts.setdefault(frame_name(message.child_frame_id), np.eye(4))

    def pose(self, world: str, frame: str, time_ns: int) -> Matrix:
        """world_from_frame, or `NoPose` with the cause."""
        if self.odometry is None:
            return self.tree.pose(world, frame, time_ns)
        if not self.odometry.parents:
            raise NoPose("no Odometry has come")
        mount = self.mount_of(frame)
        if mount is None or frame in self.odometry.parents:
            return self.tree.pose(world, frame, time_ns)
        body = self.odometry.at(time_ns)
        world_from_body = self.tree.pose(world, body.parent, time_ns) @ matrix_of(body.sample)
        return world_from_body @ self.mounts[mount] @ self.tree.pose(mount, frame, time_ns)

    def reaches(self, world: str, frame: str) -> bool:
        """Whether anything ties the frame to a world that Odometry, if there is any, is tied to."""
        return self.tree.connects(world, frame) or self.mount_of(frame) is not None

    def mount_of(self, frame: str) -> str | None:
        return next((mount for mount in self.mounts if self.tree.connects(mount, frame)), None)
