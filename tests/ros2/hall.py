"""A hall with pillars, and a lidar that drives through it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_WALLS = np.array([[-6.1, -5.1, 0.05], [13.3, 6.3, 3.9]])
_PILLARS = [np.array([[x, y, 0], [x + 0.6, y + 0.6, 4]]) for x, y in ((-2, 3), (3, -4), (9, 4.2))]
CRATE = np.array([[4, 2.4, 0.05], [5.2, 3.6, 1.3]])


def pose(x: float = 0, y: float = 0, z: float = 0, yaw: float = 0) -> NDArray[np.float64]:
    matrix = np.eye(4)
    matrix[:2, :2] = [[np.cos(yaw), -np.sin(yaw)], [np.sin(yaw), np.cos(yaw)]]
    matrix[:3, 3] = x, y, z
    return matrix


MOUNT = pose(0.4, 0, 1.2, yaw=0.5)
ROUTE = [pose(0.8 * step, 0.3 * np.sin(step / 2), yaw=0.05 * step) for step in range(10)]


def scan(
    base: NDArray[Any], *things: NDArray[Any], beams: int = 32, columns: int = 360
) -> NDArray[Any]:
    sensor, random = base @ MOUNT, np.random.default_rng(round(base[0, 3] * 100))
    turns = (np.arange(columns) + random.random()) * 2 * np.pi / columns
    turn, up = np.meshgrid(turns, np.linspace(-0.5, 0.4, beams))
    rays = np.dstack([np.cos(up) * np.cos(turn), np.cos(up) * np.sin(turn), np.sin(up)]).reshape(
        -1, 3
    )

    def crossings(box: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        planes = (box - sensor[:3, 3])[:, None] / (rays @ sensor[:3, :3].T)
        return planes.min(axis=0).max(axis=1), planes.max(axis=0).min(axis=1)

    ranges = crossings(_WALLS)[1]
    for enters, leaves in map(crossings, [*_PILLARS, *things]):
        ranges = np.where((enters > 0) & (enters < np.minimum(leaves, ranges)), enters, ranges)
    return np.asarray(rays * random.normal(ranges, 0.01)[:, None])
