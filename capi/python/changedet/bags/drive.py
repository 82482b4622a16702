"""Runs a whole bag through a mapper or a detector."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._handle import OptionValue
from ..detector import Detector, Recorder
from ..frames import Photo, Scan
from ..maps import AnyPath, Map, Mapper, WriteMode
from ..results import Change, FrameStatus
from .reader import Bag, Frame, Gap


@dataclass(frozen=True)
class Findings:
    changes: list[Change]
    frames: Counter[FrameStatus]
    """How many frames had each status. Only those that were "ok" were compared."""


def map_bag(bag: Bag, path: AnyPath, mode: WriteMode = "create", **options: OptionValue) -> Map:
    with Mapper(path, mode, **options) as mapper:
        for frame in bag:
            mapper.add(frame.data)
        return mapper.finish()


def _blank(gap: Gap, last_pose: ArrayLike) -> Frame:
    """A frame that shows nothing, which a detector cannot compare."""
    height, width = (max(1, side) for side in gap.size)
    if gap.camera:
        return Frame(gap.name, Photo(np.zeros((height, width), np.uint8)))
    return Frame(gap.name, Scan(np.zeros((height * width, 3), np.float32), last_pose))


def _with_blanks(bag: Bag) -> Iterator[Frame]:
    """Fills the gaps. A blank scan stands where the last real one did, or else the first."""
    poses = (
        frame.data.world_from_sensor
        for frame in bag.frames_and_gaps()
        if isinstance(frame, Frame) and isinstance(frame.data, Scan)
    )
    pose = next(poses, np.eye(4)) if bag.lidars else np.eye(4)
    for frame in bag.frames_and_gaps():
        if isinstance(frame, Frame) and isinstance(frame.data, Scan):
            pose = frame.data.world_from_sensor
        yield _blank(frame, pose) if isinstance(frame, Gap) else frame


def detect_in_bag(site: Map, bag: Bag, folder: AnyPath, **options: OptionValue) -> Findings:
    """Writes the same result folder as `changedet detect`."""
    statuses: Counter[FrameStatus] = Counter()
    with Detector(site, **options) as detector, Recorder(folder, site) as recorder:
        for frame in _with_blanks(bag):
            result = detector.detect(frame.data)
            recorder.add(frame.name, frame.data, result)
            statuses[result.status] += 1
        recorder.finish(detector)
        return Findings(detector.changes(), statuses)
