"""What the worker thread does: it maps until the map is saved, and patrols from then on."""

from pathlib import Path

from changedet import Error, Mapper, Photo, Scan, ScanResult, Status
from changedet.ros import Unusable, blank_of, photo_of, scan_of

from .diagnostics import Outcome, Progress, Sensor
from .inbox import Arrival
from .outputs import Outputs
from .patrol import Patrol, Skipped
from .settings import Settings


def _frame_of(arrival: Arrival, lidar: int | None) -> Scan | Photo:
    if arrival.unplaced:
        raise Unusable(arrival.unplaced)
    if lidar is None or arrival.placement is None:
        return photo_of(arrival.message, arrival.placement)
    return scan_of(arrival.message, arrival.placement, lidar)


class Work:
    def __init__(self, settings: Settings, outputs: Outputs) -> None:
        self._settings, self._outputs = settings, outputs
        self._job: Mapper | Patrol
        self._mapped = 0
        self._behind = True  # The published changes are older than the last frame.
        self.progress: Progress | None = None
        if settings.mode == "detect":
            self._start_patrol(settings.since or None)
        else:
            self._start_mapping()

    def handle_next(self, sensor: Sensor) -> None:
        arrival = sensor.inbox.take()
        if arrival is None:  # It was dropped.
            return
        self._behind = True
        try:
            outcome = self._use(arrival, _frame_of(arrival, sensor.lidar))
        except Error as error:
            status: Skipped = "unmapped" if error.status == Status.MISMATCH else "lost"
            if isinstance(self._job, Patrol):
                blank = blank_of(arrival.message, camera=sensor.lidar is None)
                self._job.skip(arrival.message, blank, status, str(error))
            outcome = Outcome(status, str(error))
        sensor.note(outcome)
        self._outputs.publish_status(arrival.message.header, sensor)

    def refresh(self) -> None:
        if isinstance(self._job, Patrol) and self._behind:
            coverage = self._job.detector.coverage()
            changes = self._outputs.publish_changes(self._job, coverage.compared)
            self.progress, self._behind = Progress(coverage, changes, self._job.fault), False

    def follow_costmap(self, width: int, height: int) -> None:
        self._outputs.costmap_cells = width, height
        self._publish_now()

    def accept(self, change_id: int, either: bool) -> str:
        text = self._patrol().accept(change_id, either)
        self._publish_now()
        return text

    def save_report(self) -> str:
        """The next patrol starts, on the map as it now is."""
        patrol = self._patrol()
        self._behind = True
        text = patrol.save_report()
        self._start_patrol(patrol.folder)
        return text

    def save_map(self) -> str:
        text = self._finish_map()
        self._start_patrol(None)
        return text

    def close(self) -> str:
        """Saves a report or a new map. Extending cannot be undone, so it needs `save_map`."""
        try:
            if isinstance(self._job, Patrol):
                return self._job.save_report() if self._job.has_report else ""
            if self._mapped and self._settings.mode == "map":
                return self._finish_map()
            return "The map was not written"
        finally:
            self._job.close()

    def _use(self, arrival: Arrival, frame: Scan | Photo) -> Outcome:
        if isinstance(self._job, Mapper):
            self._job.add(frame)
            self._mapped += 1
            return Outcome("ok")
        result, events = self._job.compare(arrival.message, frame)
        self._outputs.publish_frame(self._job, arrival.message.header, frame, result)
        self._outputs.publish_events(self._job, arrival.message.header, events)
        if events:
            self._publish_now()
        outcome = Outcome(result.status, result.reason, result.milliseconds)
        if not isinstance(result, ScanResult):
            return outcome
        fit = result.fit
        return outcome._replace(inliers=fit.inliers, conflict=fit.conflict, moved_m=result.moved_m)

    def _publish_now(self) -> None:
        self._behind = True
        self.refresh()

    def _patrol(self) -> Patrol:
        if not isinstance(self._job, Patrol):
            raise Error("the node is mapping; save_map starts the first patrol")
        return self._job

    def _start_patrol(self, since: str | Path | None) -> None:
        self._job = Patrol(self._settings, since)
        self._publish_now()

    def _start_mapping(self) -> None:
        settings, self._mapped = self._settings, 0
        extend = settings.mode == "extend"
        self._job = Mapper(settings.map, "extend" if extend else "create", **settings.options)

    def _finish_map(self) -> str:
        if not isinstance(self._job, Mapper):
            raise Error("the node is not mapping")
        if not self._mapped:
            raise Error("no frame has been mapped; /diagnostics says why")
        with self._job as mapper:
            try:
                mapper.finish().close()
                return mapper.summary().text
            except Error as error:
                failure = Error(f"{error}. Mapping starts again", error.status)
        self._start_mapping()  # A mapper cannot finish twice.
        raise failure
