"""One patrol: its detector, what was accepted on the way, and its report."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime, timezone
from operator import le
from pathlib import Path
from typing import Any, Literal

from changedet import (
    Change,
    Detector,
    Error,
    Event,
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


class Patrol:
    def __init__(self, settings: Settings, since: str | Path | None) -> None:
        self._site, self._since = Map(settings.map), since
        self.bounds = self._site.info().bounds
        self.detector = Detector(self._site, since=since, **settings.options)
        self._edited: list[Change] = []
        self.accepted: set[int] = set()
        """A detector goes on with the map as it was, so it still reports these changes."""
        self._confirmed: set[int] = set()
        self._numbers: Counter[type] = Counter()
        start = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H-%M-%S.%fZ")
        self.folder = Path(settings.reports, start)
        self._recorder = Recorder(self.folder, self._site) if settings.reports else None
        self.fault = ""
        """Why recording has stopped."""

    @property
    def has_report(self) -> bool:
        return self._recorder is not None and bool(self._numbers)

    def compare(
        self, message: Any, frame: Scan | Photo
    ) -> tuple[ScanResult | PhotoResult, list[Event]]:
        """Also gives the events of the changes that have not been accepted."""
        result = self.detector.detect(frame)
        self._record(message, frame, lambda into, name: into.add(name, frame, result))
        self.detector.drain_passers()  # A recorder keeps its own.
        return result, self._events_of(result)

    def skip(self, message: Any, blank: Scan | Photo, status: Skipped, reason: str) -> None:
        self._record(message, blank, lambda into, name: into.skip(name, blank, status, reason))

    def open_changes(self) -> list[MarkedChange]:
        """Those of earlier patrols stay open until their place has been compared again."""
        marks = self.detector.marks()
        return [m for m in marks if m.mark != "resolved" and m.change.id not in self.accepted]

    def is_confirmed(self, change_id: int) -> bool:
        return change_id in self._confirmed

    def accept(self, change_id: int, either: bool) -> str:
        marked = next((m for m in self.open_changes() if m.change.id == change_id), None)
        if marked is None:
            raise Error(f"there is no open change {change_id}")
        if self._since and marked.mark == "not_seen":
            [edit] = self._site.accept_recorded(self._since, [change_id], either=either)
        else:
            [edit] = self._site.accept([self.detector.patch(change_id)], either=either)
        self.accepted.add(change_id)
        self._edited.append(marked.change)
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

    def _events_of(self, result: ScanResult | PhotoResult) -> list[Event]:
        self._confirmed |= {event.change.id for event in result.events if event.kind == "confirmed"}
        reopened = [
            each for each in result.changes if self._is_near_edit(each) and self._reopens(each)
        ]
        events = [Event("began", change) for change in reopened]
        events += [Event("confirmed", each) for each in reopened if each.id in self._confirmed]
        hidden = self.accepted | {change.id for change in reopened}
        self._confirmed -= {event.change.id for event in result.events if event.kind == "ended"}
        return events + [event for event in result.events if event.change.id not in hidden]

    def _is_near_edit(self, change: Change) -> bool:
        """Only spares the map a question for each change; the boxes decide nothing."""
        return change.sensor == "lidar" and any(
            edit.id == change.id or all(map(le, change.min + edit.min, edit.max + change.max))
            for edit in self._edited
        )

    def _reopens(self, change: Change) -> bool:
        """Updates `accepted`. An accepted change is open again once something new has joined it."""
        was_accepted = change.id in self.accepted
        if self._site.covers(self.detector.patch(change.id)):
            self.accepted.add(change.id)
            return False
        self.accepted.discard(change.id)
        return was_accepted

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
