"""Runs a whole bag through a mapper or a detector."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from .._handle import OptionValue
from ..detector import Detector, Recorder
from ..errors import Error, Status
from ..frames import Scan
from ..maps import AnyPath, Map, Mapper, WriteMode
from ..results import Change, FrameStatus, Sensor, Summary
from .reader import Bag, Gap


@dataclass(frozen=True)
class Findings:
    changes: list[Change]
    frames: Counter[FrameStatus]
    """How many frames had each status. Only those that were "ok" were compared."""
    summary: Summary


def map_bag(bag: Bag, path: AnyPath, mode: WriteMode = "create", **options: OptionValue) -> Map:
    with Mapper(path, mode, **options) as mapper:
        for frame in bag:
            mapper.add(frame.data)
        return mapper.finish()


def _mapped_sensors(site: Map, bag: Bag) -> set[Sensor]:
    info = site.info()
    parts: dict[Sensor, object] = {"lidar": info.voxel_size_m, "camera": info.camera_model}
    shared = {sensor for sensor in bag.sensors if parts[sensor]}
    if not shared:
        lacking = " or ".join(sorted(bag.sensors))
        raise Error(f"{bag.path}: the map has no {lacking} part", Status.MISMATCH)
    return shared


def detect_in_bag(
    site: Map,
    bag: Bag,
    folder: AnyPath,
    *,
    since: AnyPath | None = None,
    ply: Literal["states", "segments"] | None = None,
    keep_out: bool = False,
    geojson: bool = False,
    crs: str | None = None,
    **options: OptionValue,
) -> Findings:
    """Writes the same result folder as `changedet detect`."""
    mapped = _mapped_sensors(site, bag)
    statuses: Counter[FrameStatus] = Counter()
    with (
        Detector(site, since, **options) as detector,
        Recorder(folder, site, ply, keep_out, geojson, crs) as recorder,
    ):
        for frame in bag.frames_and_gaps():
            data = frame.blank if isinstance(frame, Gap) else frame.data
            sensor = "lidar" if isinstance(data, Scan) else "camera"
            if sensor not in mapped:
                recorder.skip(frame.name, data, "unmapped", f"the map has no {sensor} part")
                statuses["unmapped"] += 1
            elif isinstance(frame, Gap):
                recorder.skip(frame.name, data, "lost", frame.cause)
                statuses["lost"] += 1
            else:
                result = detector.detect(data)
                recorder.add(frame.name, data, result)
                statuses[result.status] += 1
        return Findings(detector.changes(), statuses, recorder.finish(detector))
