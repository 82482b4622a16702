"""Runs a whole bag through a mapper or a detector."""

from collections import Counter
from dataclasses import dataclass

from .._handle import OptionValue
from ..detector import Detector, Recorder
from ..maps import AnyPath, Map, Mapper, WriteMode
from ..results import Change, FrameStatus
from .reader import Bag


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


def detect_in_bag(site: Map, bag: Bag, folder: AnyPath, **options: OptionValue) -> Findings:
    """Writes the same result folder as `changedet detect`."""
    statuses: Counter[FrameStatus] = Counter()
    with Detector(site, **options) as detector, Recorder(folder, site) as recorder:
        for frame in bag:
            result = detector.detect(frame.data)
            recorder.add(frame.name, frame.data, result)
            statuses[result.status] += 1
        recorder.finish(detector)
        return Findings(detector.changes(), statuses)
