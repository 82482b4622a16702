"""A bag as a drive: scans and photos with their poses and times, in recorded order."""

import copy
import math
import os
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import Error, Status
from ..frames import Photo, Scan
from ..results import Sensor
from ..ros import NoPose, Poses, Unusable, blank_of, photo_of, place, scan_of, with_views
from ..ros.messages import frame_name, frame_of, name_of, stamp_ns, stamp_s
from ..ros.transforms import FrameTree
from ..ros.worlds import refuse_world_frame
from . import topics as choice
from .cameras import Colouring, calibrated_camera, choose_colour_topics
from .pose_source import NoPoses, PoseChoices, find_world
from .storage import Storage


class Frame(NamedTuple):
    name: str
    """Its number among the scans or the photos, and its stamp."""
    data: Scan | Photo


class Gap(NamedTuple):
    """A message that was empty, damaged or without a pose."""

    name: str
    blank: Scan | Photo
    """What `Recorder.skip` takes in its place."""
    cause: str


def _summary(causes: Counter[str]) -> str:
    return ", ".join(f"{count} ({cause})" for cause, count in causes.items())


class SkippedFrames(UserWarning):
    """Messages that were left out, since they were empty, damaged or without a pose."""


def _compare_clocks(message: Any, cause: Unusable) -> str:
    if not (isinstance(cause, NoPose) and cause.span_s):
        return ""
    first_s, last_s = cause.span_s
    return (
        f". The sensor's stamps begin at {stamp_s(message):.3f} s, and the poses run from "
        f"{first_s:.3f} to {last_s:.3f} s. If their clocks differ, set the driver to stamp with "
        "ROS time, or give the seconds to add to its stamps as the time offset"
    )


def _listed(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


class Bag:
    """A ROS 1 .bag, or a ROS 2 .db3, .mcap or folder. Iterating gives its frames.

    What is left out is found in the bag if there is just one choice; otherwise the error lists
    them. `topics` may name several lidars or depth cameras, and one camera. `sensor_frame` is for
    clouds that were published in another frame than their lidar's. `mount` is the sensor's x, y,
    z, qx, qy, qz, qw in the frame that Odometry follows, for a bag whose tf does not say.
    `max_gap_s` is the longest pause between two poses to interpolate across. `colour_topics` are
    the images that colour the scans; by default, those that have a CameraInfo. `time_offset_s` is
    added to the stamps of the scans, or of the photos if there are none.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        topics: str | Sequence[str] = (),
        world_frame: str | None = None,
        odometry: str | None = None,
        sensor_frame: str | None = None,
        mount: Sequence[float] | None = None,
        tf_topics: str | Sequence[str] = (),
        max_gap_s: float | None = None,
        colour_topics: str | Sequence[str] | None = None,
        time_offset_s: float = 0,
    ) -> None:
        if not math.isfinite(time_offset_s):
            raise Error(f"a time offset is a number of seconds, not {time_offset_s}")
        if max_gap_s is not None and not max_gap_s >= 0:
            raise Error(f"the longest gap between poses is 0 s or more, not {max_gap_s}")
        self.path = Path(path)
        self._offset_ns = round(time_offset_s * 1e9)
        self._sensor_frame = sensor_frame and frame_name(sensor_frame)
        self._poses = Poses(max_gap_s=max_gap_s)
        with self._naming_the_bag():
            self._storage = Storage(self.path)
            self.topics = choice.sensor_topics(self._storage, _listed(topics))
            self._depths = {
                topic: calibrated_camera(self._storage, topic).calibration()
                for topic in self.topics
                if choice.holds_depths(self._storage, topic)
            }
            self._lidars = [topic for topic in self.topics if not self._is_camera(topic)]
            self._check_sensors()
            colours = None if colour_topics is None else _listed(colour_topics)
            self.colour_topics = (
                choose_colour_topics(self._storage, colours) if self._lidars else []
            )
            self.left_out = choice.sensors_left_out(self._storage, self.topics + self.colour_topics)
            """The type of each sensor topic that is not read."""
            self._tf_topics = choice.tf_topics(self._storage, _listed(tf_topics), self.topics[0])
            self.pose_topics = list(self._tf_topics)
            self.world_frame: str | None = None
            """None for photos without poses, whose places are recognised by sight."""
            self._find_poses(PoseChoices(world_frame, odometry, mount))

    @property
    def sensors(self) -> set[Sensor]:
        return {"camera" if self._is_camera(topic) else "lidar" for topic in self.topics}

    def __iter__(self) -> Iterator[Frame]:
        skipped: Counter[str] = Counter()
        for frame in self.frames_and_gaps():
            if isinstance(frame, Gap):
                skipped[frame.cause] += 1
            else:
                yield frame
        if skipped:
            text = f"{self.path}: messages left out: {_summary(skipped)}"
            warnings.warn(text, SkippedFrames, stacklevel=2)

    def frames_and_gaps(self) -> Iterator[Frame | Gap]:
        """One for every message, so that a result can account for those that are of no use."""
        numbers: Counter[bool] = Counter()
        gaps: Counter[str] = Counter()
        clocks = ""
        with self._naming_the_bag():
            colouring = Colouring(self._storage, self.colour_topics)
            for topic, message, poses in self._sensor_messages():
                camera = self._is_camera(topic)
                name = name_of(message, numbers[camera])
                numbers[camera] += 1
                try:
                    yield Frame(name, self._frame_of(topic, message, poses, colouring))
                except Unusable as cause:
                    gaps[str(cause)] += 1
                    clocks = clocks or _compare_clocks(message, cause)
                    yield Gap(name, blank_of(message, camera), str(cause))
            if gaps.total() == numbers.total():
                raise Error(f"no usable messages: {_summary(gaps)}{clocks}", Status.BAD_INPUT)
            colouring.warn_of_unused()

    @contextmanager
    def _naming_the_bag(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            raise Error(f"{self.path}: {error}", error.status) from error

    def _is_camera(self, topic: str) -> bool:
        return self._storage.topics[topic] in choice.CAMERA_TYPES and topic not in self._depths

    def _check_sensors(self) -> None:
        if len(self.topics) - len(self._lidars) > 1:
            raise Error("a map follows one camera; name only one image topic")
        if self._sensor_frame and len(self._lidars) != 1:
            raise Error("a sensor frame goes with exactly one lidar topic")

    def _find_poses(self, given: PoseChoices) -> None:
        for topic, message in self._storage.messages(self._tf_topics):
            self._poses.add_tf(message, choice.is_static(topic), replace=False)
        published = [
            frame_of(self._storage.first(t)) for t in sorted(self.topics, key=self._is_camera)
        ]
        if not self._sensor_frame:
            for frame in published[: len(self._lidars)]:
                refuse_world_frame(self._poses, frame)
        sensor = self._sensor_frame or published[0]
        try:
            self.world_frame, odometry = find_world(self._poses, self._storage, sensor, given)
        except NoPoses as error:
            if self._lidars or any(given):
                raise
            warnings.warn(f"{self.path}: {error}. Places are recognised by sight", stacklevel=3)
            return
        self.pose_topics += [odometry] if odometry else []
        for frame in published:
            if not self._poses.reaches(self.world_frame, frame):
                raise NoPoses(f"no transform ties '{frame}' to '{self.world_frame}'")

    def _sensor_messages(self) -> Iterator[tuple[str, Any, Poses]]:
        """A static transform has no time: it holds until the next one of its frame is recorded."""
        poses = copy.copy(self._poses)
        poses.tree = FrameTree(dict(poses.tree.fixed), poses.tree.timed)
        static = list(filter(choice.is_static, self._tf_topics))
        for topic, message in self._storage.messages([*self.topics, *static]):
            if topic in static:
                poses.add_tf(message, static=True)
                continue
            if topic in (self._lidars or self.topics):
                stamp = message.header.stamp
                stamp.sec, stamp.nanosec = divmod(stamp_ns(message) + self._offset_ns, 10**9)
            yield topic, message, poses

    def _frame_of(
        self, topic: str, message: Any, poses: Poses, colouring: Colouring
    ) -> Scan | Photo:
        if self.world_frame is None:
            return photo_of(message, None)
        if self._is_camera(topic):
            return photo_of(message, place(message, poses, self.world_frame))
        placement = place(message, poses, self.world_frame, self._sensor_frame)
        colouring.read_up_to(stamp_ns(message))
        placement = with_views(placement, message, colouring.cameras, poses, self.world_frame)
        placement = placement._replace(depth=self._depths.get(topic))
        return scan_of(message, placement, self._lidars.index(topic))
