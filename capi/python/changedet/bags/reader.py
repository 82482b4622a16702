"""A bag as a drive: scans and photos with their poses, in recorded order."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._points import moved_points
from ..errors import Error, Status
from ..frames import Photo, Scan
from .messages import frame_name, pixels_of, points_of, stamp_ns
from .poses import NoPoses, PoseChoices, choose, find_world, refuse_world_frame, tf_tree
from .storage import Storage
from .transforms import Matrix

CLOUD_TYPE = "sensor_msgs/msg/PointCloud2"
IMAGE_TYPE = "sensor_msgs/msg/Image"


class Frame(NamedTuple):
    name: str
    """Its number among the scans or the photos, and its stamp."""
    data: Scan | Photo


class Gap(NamedTuple):
    """A message that was empty or had no pose."""

    name: str
    camera: bool
    size: tuple[int, int]
    """Its height and width, in pixels or points."""
    cause: str


def _summary(causes: Counter[str]) -> str:
    return " and ".join(f"{count} messages {cause}" for cause, count in causes.items())


class SkippedFrames(UserWarning):
    """Messages that were left out, since they were empty or had no pose."""


class Bag:
    """A ROS 1 .bag, or a ROS 2 .db3, .mcap or folder. Iterating gives its frames.

    What is left out is found in the bag if there is just one choice; otherwise the error lists
    them. `topics` may name several lidars and one camera. `sensor_frame` is for clouds that were
    published in another frame than their lidar's. `mount` is the sensor's x, y, z, qx, qy, qz, qw
    in the frame that Odometry follows, for a bag whose tf does not say.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        topics: str | Sequence[str] = (),
        world_frame: str | None = None,
        odometry: str | None = None,
        sensor_frame: str | None = None,
        mount: Sequence[float] | None = None,
    ) -> None:
        self.path = Path(path)
        self._sensor_frame = sensor_frame and frame_name(sensor_frame)
        with self._naming_the_bag():
            self._storage = Storage(self.path)
            self.topics = self._choose_topics([topics] if isinstance(topics, str) else topics)
            self._lidars = [topic for topic in self.topics if not self._is_camera(topic)]
            self.world_frame: str | None = None
            """None for photos without poses, whose places are recognised by sight."""
            self._find_poses(PoseChoices(world_frame, odometry, mount))

    def __iter__(self) -> Iterator[Frame]:
        skipped: Counter[str] = Counter()
        for frame in self.frames_and_gaps():
            if isinstance(frame, Gap):
                skipped[frame.cause] += 1
            else:
                yield frame
        if skipped:
            warnings.warn(
                f"{self.path}: {_summary(skipped)}; left out", SkippedFrames, stacklevel=2
            )

    def frames_and_gaps(self) -> Iterator[Frame | Gap]:
        """One for every message, so that a result can account for those that are of no use."""
        numbers: Counter[bool] = Counter()
        gaps: Counter[str] = Counter()
        with self._naming_the_bag():
            for topic, message in self._storage.messages(self.topics):
                camera, size = self._is_camera(topic), (message.height, message.width)
                seconds, nanoseconds = divmod(stamp_ns(message), 10**9)
                name = f"{numbers[camera]:06d}_{seconds}_{nanoseconds:09d}"
                numbers[camera] += 1
                if all(size) and (data := self._frame_of(topic, message)) is not None:
                    yield Frame(name, data)
                    continue
                cause = "lie outside the time that has poses" if all(size) else "are empty"
                gaps[cause] += 1
                yield Gap(name, camera, size, cause)
            if gaps.total() == numbers.total():
                raise Error(f"no usable frames: {_summary(gaps)}", Status.BAD_INPUT)

    @contextmanager
    def _naming_the_bag(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            raise Error(f"{self.path}: {error}", error.status) from error

    def _is_camera(self, topic: str) -> bool:
        return self._storage.topics[topic] == IMAGE_TYPE

    def _choose_topics(self, given: Sequence[str]) -> list[str]:
        choices = self._storage.of_type(CLOUD_TYPE, IMAGE_TYPE)
        if not choices:
            found = ", ".join(f"{name} ({type_})" for name, type_ in self._storage.topics.items())
            raise Error(f"no PointCloud2 or Image topic among: {found or 'none'}", Status.BAD_INPUT)
        chosen = [choose("topic", topic, choices) for topic in given]
        topics = list(dict.fromkeys(chosen)) or [choose("topic", None, choices)]
        if sum(map(self._is_camera, topics)) > 1:
            raise Error("a map follows one camera; name only one Image topic")
        if self._sensor_frame and len(topics) - sum(map(self._is_camera, topics)) != 1:
            raise Error("a sensor frame goes with exactly one PointCloud2 topic")
        return topics

    def _published_frame(self, topic: str) -> str:
        for _, message in self._storage.messages([topic]):
            return frame_name(message.header.frame_id)
        raise Error(f"{topic} has no messages", Status.BAD_INPUT)

    def _find_poses(self, given: PoseChoices) -> None:
        published = [self._published_frame(t) for t in sorted(self.topics, key=self._is_camera)]
        frames = [self._sensor_frame, *published] if self._sensor_frame else published
        self._tree = tf_tree(self._storage, frames)
        if not self._sensor_frame:
            for frame in published[: len(self._lidars)]:
                refuse_world_frame(self._tree, frame)
        try:
            self.world_frame = find_world(self._tree, self._storage, frames[0], given)
        except NoPoses as error:
            if self._lidars or any(given):
                raise
            warnings.warn(f"{self.path}: {error}. Places are recognised by sight", stacklevel=3)

    def _pose(self, frame: str, message: Any) -> Matrix | None:
        if self.world_frame is None or not self._tree.connects(self.world_frame, frame):
            raise NoPoses(f"no transform ties '{frame}' to '{self.world_frame}'")
        return self._tree.pose(self.world_frame, frame, stamp_ns(message))

    def _frame_of(self, topic: str, message: Any) -> Scan | Photo | None:
        published = frame_name(message.header.frame_id)
        if self._is_camera(topic):
            pixels, order = pixels_of(message)
            if self.world_frame is None:
                return Photo(pixels, None, order)
            pose = self._pose(published, message)
            return None if pose is None else Photo(pixels, pose, order)

        sensor = self._sensor_frame or published
        pose, cloud_pose = self._pose(sensor, message), self._pose(published, message)
        if pose is None or cloud_pose is None:
            return None
        points = points_of(message)
        if sensor != published:
            points = moved_points(points, np.linalg.inv(pose) @ cloud_pose)
        return Scan(points, pose, lidar=self._lidars.index(topic))
