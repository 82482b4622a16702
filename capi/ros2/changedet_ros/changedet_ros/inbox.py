"""One sensor's messages, as they wait for their poses and then for their turn."""

import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from changedet import Error
from changedet.ros import NoPose, Placement


class Arrival(NamedTuple):
    message: Any
    placement: Placement | None
    unplaced: str = ""
    """Why it has no pose, if it needs one."""


class Inbox:
    """One thread puts and releases, and another takes."""

    def __init__(
        self, place: Callable[[Any], Placement | None], pose_timeout_s: float, max_delay_s: float
    ) -> None:
        self._place, self._pose_timeout_s, self._max_delay_s = place, pose_timeout_s, max_delay_s
        self._waiting: deque[tuple[float, Any]] = deque()
        self._ready: deque[tuple[float, Arrival]] = deque()
        self._lock = threading.Lock()
        self.received = self.dropped = 0
        self.last_received = time.monotonic()

    def put(self, message: Any) -> None:
        self.received += 1
        self.last_received = time.monotonic()
        self._waiting.append((self.last_received, message))

    def release(self) -> int:
        """Passes on the messages whose poses have come or never will. Returns how many."""
        arrivals = []
        while self._waiting and (arrival := self._placed(*self._waiting[0])):
            self._waiting.popleft()
            arrivals.append((time.monotonic(), arrival))
        with self._lock:
            self._ready.extend(arrivals)
            self._catch_up()
        return len(arrivals)

    def take(self) -> Arrival | None:
        with self._lock:
            self._catch_up()
            return self._ready.popleft()[1] if self._ready else None

    def _placed(self, since: float, message: Any) -> Arrival | None:
        try:
            return Arrival(message, self._place(message))
        except Error as error:
            may_come = isinstance(error, NoPose) and not error.final
            if may_come and time.monotonic() - since < self._pose_timeout_s:
                return None
            return Arrival(message, None, str(error))

    def _catch_up(self) -> None:
        """A burst is worked off, but once the oldest is overdue only the newest is of use."""
        if self._ready and time.monotonic() - self._ready[0][0] >= self._max_delay_s:
            while len(self._ready) > 1:
                self._ready.popleft()
                self.dropped += 1
