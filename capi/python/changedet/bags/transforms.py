"""A tree of frames whose links are interpolated in time, as tf has it."""

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Sample = tuple[float, ...]
"""x, y, z, and a quaternion's x, y, z, w."""


def sample_of(position: Any, rotation: Any) -> Sample:
    return position.x, position.y, position.z, rotation.x, rotation.y, rotation.z, rotation.w


def is_usable(sample: Sample) -> bool:
    """Estimators publish NaN or a zero quaternion until they have started."""
    return bool(np.isfinite(sum(sample))) and any(sample[3:])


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


@dataclass
class Link:
    """A frame's pose in its parent. One that never moves holds at any time."""

    parent: str
    samples: dict[int, Sample] = field(default_factory=dict)
    moves: bool = False
    _times: list[int] = field(default_factory=list)

    def add(self, time_ns: int, sample: Sample) -> None:
        self.moves |= sample != next(iter(self.samples.values()), sample)
        self.samples[time_ns] = sample

    @property
    def times(self) -> list[int]:
        if len(self._times) != len(self.samples):
            self._times = sorted(self.samples)
        return self._times

    def at(self, time_ns: int) -> Matrix | None:
        """None outside the time that was recorded."""
        times = self.times
        if not self.moves:
            return matrix_of(self.samples[times[0]])
        if not times[0] <= time_ns <= times[-1]:
            return None
        index = bisect_left(times, time_ns)
        if times[index] == time_ns:
            return matrix_of(self.samples[time_ns])
        before, after = times[index - 1], times[index]
        share = (time_ns - before) / (after - before)
        return matrix_of(_between(self.samples[before], self.samples[after], share))


class FrameTree:
    def __init__(self, links: dict[str, Link]) -> None:
        self.links = links

    def ancestry(self, frame: str) -> list[str]:
        """The frame, its parent, and so on up."""
        chain = [frame]
        while (link := self.links.get(chain[-1])) and link.parent not in chain:
            chain.append(link.parent)
        return chain

    def worlds_of(self, frame: str) -> list[str]:
        """The frames above this one that it moves in."""
        chain = self.ancestry(frame)
        first = next((i for i, child in enumerate(chain[:-1]) if self.links[child].moves), None)
        return [] if first is None else chain[first + 1 :]

    def carries_motion(self, frame: str) -> bool:
        return any(frame in self.worlds_of(child) for child in self.links)

    def connects(self, first: str, second: str) -> bool:
        return self.ancestry(first)[-1] in self.ancestry(second)

    def pose(self, target: str, source: str, time_ns: int) -> Matrix | None:
        """target_from_source, for frames that connect."""
        common = next(frame for frame in self.ancestry(source) if frame in self.ancestry(target))
        from_target, from_source = (self._up(f, common, time_ns) for f in (target, source))
        if from_target is None or from_source is None:
            return None
        return np.asarray(np.linalg.inv(from_target) @ from_source, dtype=np.float64)

    def _up(self, frame: str, ancestor: str, time_ns: int) -> Matrix | None:
        pose: Matrix = np.eye(4)
        while frame != ancestor:
            step = self.links[frame].at(time_ns)
            if step is None:
                return None
            pose, frame = step @ pose, self.links[frame].parent
        return pose
