"""How each sensor and the patrol are doing, for /diagnostics."""

import time
from dataclasses import dataclass
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from changedet import Coverage
from changedet.ros import Camera

from .inbox import Inbox
from .subscription import Subscription

_SILENCE_S = 5


class Outcome(NamedTuple):
    """Of one frame."""

    status: str
    reason: str = ""
    milliseconds: float = 0
    inliers: float = 0
    conflict: float = 0
    moved_m: float = 0


_NOTHING_YET = Outcome("waiting", "no frame has been handled yet")


class Progress(NamedTuple):
    """Of a patrol."""

    coverage: Coverage
    changes: int
    fault: str


def _status(name: str, level: bytes, message: str, **values: object) -> Any:
    pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
    return DiagnosticStatus(
        name=name, hardware_id="changedet", level=level, message=message, values=pairs
    )


@dataclass
class Sensor:
    subscription: Subscription
    lidar: int | None
    """None for the camera."""
    inbox: Inbox
    last: Outcome = _NOTHING_YET
    handled: int = 0
    ok: int = 0
    _dropped_before: int = 0
    _missed_before: int = 0

    def note(self, outcome: Outcome) -> None:
        self.last = outcome
        self.ok += outcome.status == "ok"
        self.handled += 1

    def diagnose(self, node_name: str) -> Any:
        """Dropped and missed frames are a warning in the first status that follows them."""
        dropped, before = self.inbox.dropped, self._dropped_before
        missed, missed_before = self.subscription.missed, self._missed_before
        self._dropped_before, self._missed_before = dropped, missed
        counts = {"received": self.inbox.received, "handled": self.handled, "ok": self.ok}
        last, warnings = self.last, []
        if time.monotonic() - self.inbox.last_received > _SILENCE_S:
            last = Outcome("silent", f"no message for over {_SILENCE_S} s")
        if last.status != "ok":
            warnings.append(f"{last.status}: {last.reason}")
        if dropped > before:
            warnings.append(f"falling behind: dropped {dropped - before} frames")
        if missed > missed_before:
            warnings.append(
                f"missed {missed - missed_before} frames on their way from the publisher"
            )
        level = DiagnosticStatus.WARN if warnings else DiagnosticStatus.OK
        return _status(
            f"{node_name}: {self.subscription.topic}",
            DiagnosticStatus.STALE if last.status == "silent" else level,
            "; ".join(warnings) or "ok",
            status=last.status,
            reason=last.reason,
            milliseconds=f"{last.milliseconds:.1f}",
            inliers=f"{last.inliers:.2f}",
            conflict=f"{last.conflict:.2f}",
            moved_m=f"{last.moved_m:.1f}",
            dropped=dropped,
            missed=missed,
            **counts,
        )


def diagnose_camera(node_name: str, camera: Camera) -> Any:
    level = DiagnosticStatus.WARN if camera.fault else DiagnosticStatus.OK
    message = f"the last scan got no colour: {camera.fault}" if camera.fault else "ok"
    return _status(
        f"{node_name}: colour from {camera.topic}", level, message, coloured=camera.coloured
    )


def diagnose_patrol(node_name: str, progress: Progress | None) -> Any:
    """Without progress, the node is mapping."""
    name = f"{node_name}: patrol"
    if progress is None:
        return _status(name, DiagnosticStatus.OK, "mapping", mode="map")
    coverage, changes, fault = progress
    blocked = ", ".join(
        f"lidar {sector.lidar} from {sector.from_deg:.0f} to {sector.to_deg:.0f} degrees"
        for sector in coverage.blocked
    )
    level, message = DiagnosticStatus.OK, f"{changes} changes; {coverage.compared:.0%} compared"
    if blocked:
        level, message = DiagnosticStatus.WARN, f"{message}; blocked: {blocked}"
    if fault:
        level, message = DiagnosticStatus.ERROR, f"{message}; {fault}"
    compared = f"{coverage.compared:.3f}"
    return _status(
        name, level, message, mode="detect", changes=changes, coverage=compared, blocked=blocked
    )
