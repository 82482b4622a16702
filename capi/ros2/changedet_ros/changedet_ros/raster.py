"""Scan conversion of a polygon."""

import numpy as np
from numpy.typing import NDArray


def runs_of(ring: NDArray[np.float64]) -> NDArray[np.int64]:
    """Runs (row, first column, last column) over each cell that the ring touches or encloses.

    The ring's x and y are in cells, and positive.
    """
    runs, crossings = [], []  # Crossings are of each row's centre line.
    for edge in zip(ring, np.roll(ring, -1, axis=0), strict=True):
        xs, ys = np.transpose(sorted(edge, key=lambda end: float(end[1])))
        rows = np.arange(int(ys[0]), int(ys[1]) + 1)
        bounds = np.r_[xs[0], np.interp(rows[1:], ys, xs), xs[1]]
        runs.append(np.c_[rows, np.sort(np.c_[bounds[:-1], bounds[1:]])])
        crossed = rows[(ys[0] <= rows + 0.5) & (rows + 0.5 < ys[1])]
        crossings.append(np.c_[crossed, np.interp(crossed + 0.5, ys, xs)])
    row, x = np.concatenate(crossings).T
    order = np.lexsort((x, row))
    runs.append(np.c_[row[order][::2], x[order].reshape(-1, 2)])
    return np.asarray(np.concatenate(runs), np.int64)


def mark_near(ring: NDArray[np.float64], reach: float, cells: NDArray[np.int8], value: int) -> None:
    """Sets each cell of which any part may lie within `reach` of the ring's edges."""
    reach += np.sqrt(0.5)  # From a cell's centre to its corner.
    for start, end in zip(ring, np.roll(ring, -1, axis=0), strict=True):
        left, bottom = np.maximum(np.minimum(start, end) - reach, 0).astype(int)
        right, top = (np.maximum(start, end) + reach).astype(int)
        window = cells[bottom : top + 1, left : right + 1]
        x = np.arange(window.shape[1])[None] + (left + 0.5 - start[0])
        y = np.arange(window.shape[0])[:, None] + (bottom + 0.5 - start[1])
        dx, dy = end - start
        along = np.clip((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-12), 0, 1)
        window[np.hypot(x - along * dx, y - along * dy) <= reach] = value
