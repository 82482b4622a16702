"""Runs a whole bag through a mapper or a detector."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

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


def _blank(gap: Gap, neighbour: Scan | Photo | None) -> Scan | Photo:
    """Shows nothing, so a detector calls it lost. Its neighbour gives it a pose or a shape."""
    if gap.camera:
        shape = neighbour.image.shape if isinstance(neighbour, Photo) else gap.size
        return Photo(np.zeros(shape, np.uint8))
    pose = neighbour.world_from_sensor if isinstance(neighbour, Scan) else np.eye(4)
    return Scan(np.zeros((max(1, math.prod(gap.size)), 3), np.float32), pose)


def _first_of(bag: Bag, kind: type) -> Scan | Photo | None:
    frames = (frame.data for frame in bag.frames_and_gaps() if isinstance(frame, Frame))
    return next((data for data in frames if isinstance(data, kind)), None)


def _with_blanks(bag: Bag) -> Iterator[Frame]:
    last: dict[type, Scan | Photo | None] = {}
    for frame in bag.frames_and_gaps():
        if isinstance(frame, Frame):
            last[type(frame.data)] = frame.data
            yield frame
            continue
        kind = Photo if frame.camera else Scan
        if kind not in last:
            last[kind] = _first_of(bag, kind)
        yield Frame(frame.name, _blank(frame, last[kind]))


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
