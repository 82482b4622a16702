"""A tree of frames whose links change over time, by the rules of tf2."""

import math
import statistics
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .messages import Unusable

Matrix = NDArray[np.float64]
Sample = tuple[float, ...]
"""x, y, z, and a quaternion's x, y, z, w."""

BUFFER_NS = 10 * 10**9
"""What tf2 keeps, and so the longest that it ever interpolates across."""
_HICCUP_NS = 10**9 // 2  # A pause this short is no drop-out, however fast the publisher is.
_DROP_OUT_PERIODS = 2.5  # Nor is one missed message.
_NEIGHBOURS = 8  # The intervals on each side that tell the publisher's period.


class NoPose(Unusable):
    def __init__(
        self, cause: str, final: bool = False, span_s: tuple[float, float] | None = None
    ) -> None:
        super().__init__(f"no pose: {cause}")
        self.final = final
        """Later messages cannot supply it."""
        self.span_s = span_s
        """The times of the first pose and the last, if the time lies outside them."""


class Link(NamedTuple):
    """A frame's pose in its parent."""

    parent: str
    sample: Sample


def sample_of(position: Any, rotation: Any) -> Sample:
    return position.x, position.y, position.z, rotation.x, rotation.y, rotation.z, rotation.w


def is_usable(sample: Sample) -> bool:
    """Estimators publish NaN or a zero quaternion until they have started."""
    return math.isfinite(sum(sample)) and any(sample[3:])


def matrix_of(sample: Sample) -> Matrix:
    x, y, z, w = np.divide(sample[3:], np.linalg.norm(sample[3:]))
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] += 2 * w * cross + 2 * cross @ cross
    matrix[:3, 3] = sample[:3]
    return matrix


def _between(first: Sample, second: Sample, share: float) -> Sample:
    a, b = (np.divide(s[3:], np.linalg.norm(s[3:])) for s in (first, second))
    if a @ b < 0:
        b = -b
    # Spherical interpolation, with sinc so that equal rotations need no case of their own.
    turn = np.arccos(min(a @ b, 1.0)) / np.pi
    rotation = a * (1 - share) * np.sinc((1 - share) * turn) + b * share * np.sinc(share * turn)
    position = np.multiply(first[:3], 1 - share) + np.multiply(second[:3], share)
    return *position, *rotation


class History:
    """One frame's links in the order of their stamps. A live one keeps only the recent ones."""

    def __init__(self, name: str, live: bool = False, max_gap_s: float | None = None) -> None:
        self._name, self._live, self._max_gap_s = name, live, max_gap_s
        # Packed, since an hour's bag holds millions.
        self._times, self._samples = array("q"), array("d")
        self._parent_numbers = array("I")
        self.parents: list[str] = []
        self.moves = False

    def add(self, time_ns: int, link: Link) -> None:
        if self._live and self._times:
            self._forget_around(time_ns)
        self.moves = self.moves or (bool(self._times) and link != self._link(0))
        if link.parent not in self.parents:
            self.parents.append(link.parent)
        if not self._times or time_ns > self._times[-1]:  # Nearly always, and much faster.
            self._times.append(time_ns)
            self._samples.extend(link.sample)
            self._parent_numbers.append(self.parents.index(link.parent))
            return
        index = bisect_left(self._times, time_ns)
        end = index + (self._times[index] == time_ns)
        self._times[index:end] = array("q", [time_ns])
        self._samples[7 * index : 7 * end] = array("d", link.sample)
        self._parent_numbers[index:end] = array("I", [self.parents.index(link.parent)])

    def at(self, time_ns: int) -> Link:
        """Never extrapolated, and never interpolated across a drop-out."""
        after = bisect_left(self._times, time_ns)
        if after == len(self._times):
            raise self._outside("later than the last", time_ns - self._times[-1], final=False)
        if self._times[after] == time_ns:
            return self._link(after)
        if after == 0:
            raise self._outside("earlier than the first", self._times[0] - time_ns, final=True)
        first, second = self._link(after - 1), self._link(after)
        span = self._times[after] - self._times[after - 1]
        if span > self._longest_span_ns(after, constant=first == second):
            raise NoPose(f"within a drop-out of the {self._name}", final=True)
        if first.parent != second.parent:
            return first
        share = (time_ns - self._times[after - 1]) / span
        return Link(first.parent, _between(first.sample, second.sample, share))

    def _outside(self, where: str, by_ns: int, final: bool) -> NoPose:
        hint = ", by over a minute; do the two use one clock?" if by_ns > 60 * 10**9 else ""
        span_s = self._times[0] / 1e9, self._times[-1] / 1e9
        return NoPose(f"{where} {self._name}{hint}", final, span_s)

    def _link(self, index: int) -> Link:
        sample = tuple(self._samples[7 * index : 7 * index + 7])
        return Link(self.parents[self._parent_numbers[index]], sample)

    def _longest_span_ns(self, index: int, constant: bool) -> float:
        if constant:
            return max(BUFFER_NS, (self._max_gap_s or 0) * 1e9)
        if self._max_gap_s is not None:
            return self._max_gap_s * 1e9
        near = self._times[max(index - 1 - _NEIGHBOURS, 0) : index + 1 + _NEIGHBOURS]
        period: int = statistics.median_low(np.diff(near).tolist())
        return min(max(_HICCUP_NS, _DROP_OUT_PERIODS * period), BUFFER_NS)

    def _forget_around(self, time_ns: int) -> None:
        restarted = time_ns < self._times[-1] - BUFFER_NS  # As when a bag is played in a loop.
        old = len(self._times) if restarted else bisect_left(self._times, time_ns - BUFFER_NS)
        del self._times[:old], self._samples[: 7 * old], self._parent_numbers[:old]


@dataclass
class FrameTree:
    """Each child frame's link: from /tf_static, or from /tf."""

    fixed: dict[str, Link] = field(default_factory=dict)
    timed: dict[str, History] = field(default_factory=dict)

    def pose(self, target: str, source: str, time_ns: int) -> Matrix:
        """target_from_source. Links above the two frames' common ancestor do not matter."""
        above_source, source_stop = self._climb(source, time_ns)
        above_target, target_stop = self._climb(target, time_ns)
        for frame, from_source in above_source.items():
            if frame in above_target:
                return np.asarray(np.linalg.inv(above_target[frame]) @ from_source, np.float64)
        if (stop := source_stop or target_stop) and self.connects(target, source):
            raise stop
        raise NoPose(f"no transform ties '{source}' to '{target}'")

    def frames(self) -> set[str]:
        return {frame for child in (*self.fixed, *self.timed) for frame in self.ancestors(child)}

    def ancestors(self, frame: str) -> dict[str, bool]:
        """The frame and all that are ever above it, nearest first, and if it moves in each."""
        found, queue = {frame: False}, [frame]
        for child in queue:
            for parent, moves in self._parents(child):
                if parent not in found:
                    found[parent] = found[child] or moves
                    queue.append(parent)
        return found

    def connects(self, first: str, second: str) -> bool:
        return not self.ancestors(first).keys().isdisjoint(self.ancestors(second))

    def moves_in(self, frame: str, other: str) -> bool:
        above, above_other = self.ancestors(frame), self.ancestors(other)
        return next((above[top] or above_other[top] for top in above if top in above_other), False)

    def _history(self, child: str) -> History | None:
        """A frame on both tf topics counts as fixed, unless it is seen to move."""
        history = self.timed.get(child)
        return history if history and (history.moves or child not in self.fixed) else None

    def _parents(self, child: str) -> Iterator[tuple[str, bool]]:
        if history := self._history(child):
            yield from ((parent, history.moves) for parent in history.parents)
        elif child in self.fixed:
            yield self.fixed[child].parent, False

    def _climb(self, frame: str, time_ns: int) -> tuple[dict[str, Matrix], NoPose | None]:
        """The frame's pose in each frame above it, and what ended the climb short of the root."""
        poses: dict[str, Matrix] = {frame: np.eye(4)}
        while True:
            history = self._history(frame)
            try:
                link = history.at(time_ns) if history else self.fixed.get(frame)
            except NoPose as stop:
                return poses, stop
            if link is None or link.parent in poses:
                return poses, None
            poses[link.parent] = matrix_of(link.sample) @ poses[frame]
            frame = link.parent
