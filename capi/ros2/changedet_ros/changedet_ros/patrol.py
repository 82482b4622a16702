"""One patrol: its detector, what was accepted on the way, and its report."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Literal

import numpy as np

from changedet import (
    Change,
    Detector,
    Error,
    Map,
    MarkedChange,
    Photo,
    PhotoResult,
    Recorder,
    Scan,
    ScanResult,
)
from changedet.ros import name_of

from .settings import Settings

Skipped = Literal["lost", "unmapped"]
_GROWTH_M = 0.5  # What a better view may add to an accepted thing.


class Patrol:
    def __init__(self, settings: Settings, since: str | Path | None) -> None:
        self._site, self._since = Map(settings.map), since
        self.detector = Detector(self._site, since=since, **settings.options)
        self._accepted: dict[int, Change] = {}
        self._numbers: Counter[type] = Counter()
        start = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H-%M-%S.%fZ")
        self.folder = Path(settings.reports, start)
        self._recorder = Recorder(self.folder, self._site) if settings.reports else None
        self.fault = ""
        """Why recording has stopped."""

    @property
    def has_report(self) -> bool:
        return self._recorder is not None and bool(self._numbers)

    def compare(self, message: Any, frame: Scan | Photo) -> ScanResult | PhotoResult:
        result = self.detector.detect(frame)
        self._record(message, frame, lambda into, name: into.add(name, frame, result))
        self.detector.drain_passers()  # A recorder keeps its own.
        return result

    def skip(self, message: Any, blank: Scan | Photo, status: Skipped, reason: str) -> None:
        self._record(message, blank, lambda into, name: into.skip(name, blank, status, reason))

    def open_changes(self) -> list[MarkedChange]:
        """Those of earlier patrols stay open until their place has been compared again."""
        marks = self.detector.marks()
        return [m for m in marks if m.mark != "resolved" and not self.is_accepted(m.change)]

    def is_accepted(self, change: Change) -> bool:
        """A detector goes on with the map as it was, so it still reports what has been accepted."""
        accepted = self._accepted.get(change.id)
        if accepted is None or change.sensor == "camera":
            return accepted is not None
        growth = np.subtract([accepted.min, change.max], [change.min, accepted.max])
        return bool(growth.max() <= _GROWTH_M)

    def accept(self, change_id: int, either: bool) -> str:
        marked = next((m for m in self.open_changes() if m.change.id == change_id), None)
        if marked is None:
            raise Error(f"there is no open change {change_id}")
        if self._since and marked.mark == "not_seen":
            [edit] = self._site.accept_recorded(self._since, [change_id], either=either)
        else:
            [edit] = self._site.accept([self.detector.patch(change_id)], either=either)
        self._accepted[change_id] = marked.change
        return f"Accepted change {change_id} as edit {edit}"

    def save_report(self) -> str:
        if self._recorder is None:
            raise Error(self.fault or "nothing is recorded; start the node with `reports` set")
        if not self._numbers:
            raise Error("no frame has come in this patrol")
        try:
            return self._recorder.finish(self.detector).text
        except Error as error:
            self.fault = f"the report is lost: {error}"
            raise
        finally:
            self.close()

    def close(self) -> None:
        if self._recorder:
            self._recorder.close()
        self._recorder = None

    def _record(
        self, message: Any, frame: Scan | Photo, write: Callable[[Recorder, str], None]
    ) -> None:
        if self._recorder is None:
            return
        try:
            write(self._recorder, name_of(message, self._numbers[type(frame)]))
            self._numbers[type(frame)] += 1
        except Error as error:  # A full disk must not end the live detection.
            self.fault = f"the report is lost: {error}"
            self.close()
