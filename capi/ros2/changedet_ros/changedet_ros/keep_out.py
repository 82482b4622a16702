"""The mask for Nav2's keep-out filter.

On a new mask the filter redraws its costmap's cells from (0, 0) to the mask's width and height,
wherever the mask lies and whatever its resolution. So the mask has at least the costmap's cells. It
also spans the whole site, for a filter that redraws the mask's own extent.
"""

import math
from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from geometry_msgs.msg import Point, Pose
from nav_msgs.msg import MapMetaData, OccupancyGrid
from numpy.typing import NDArray

from changedet.results import Footprint, Vector

from .raster import mark_near, runs_of

_CELL_M, _MOST_CELLS = 0.05, 4e6
_KEEP_OUT, _UNKNOWN = 100, -1  # Nav2 would write a free cell over the unknown space of its costmap.


class Layout(NamedTuple):
    footprints: Sequence[Footprint]
    site: tuple[Vector, Vector] | None = None
    costmap_cells: tuple[int, int] = (0, 0)
    margin_m: float = 0


def _extent(layout: Layout) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    site = [corner[:2] for corner in layout.site or ()]
    corners = np.array([*site, *(xy for ring in layout.footprints for xy in ring)] or [(0.0, 0.0)])
    return corners.min(axis=0) - layout.margin_m, corners.max(axis=0) + layout.margin_m


def keep_out_grid(header: Any, layout: Layout) -> Any:
    """A wide site gets larger cells."""
    (low, high), cell_m = _extent(layout), _CELL_M
    while math.prod((high - low) / cell_m + 4) > max(_MOST_CELLS, math.prod(layout.costmap_cells)):
        cell_m *= 2
    origin = (np.floor(low / cell_m) - 1) * cell_m
    needed = ((high - origin) / cell_m).astype(int) + 2
    width, height = np.maximum(needed, layout.costmap_cells).tolist()
    data = array("b", [_UNKNOWN]) * (width * height)
    cells = np.frombuffer(data, np.int8).reshape(height, width)
    for footprint in layout.footprints:
        ring = (np.array(footprint) - origin) / cell_m
        for row, first, last in runs_of(ring).tolist():
            cells[row, first : last + 1] = _KEEP_OUT
        if layout.margin_m:
            mark_near(ring, layout.margin_m / cell_m, cells, _KEEP_OUT)
    pose = Pose(position=Point(x=float(origin[0]), y=float(origin[1])))
    info = MapMetaData(resolution=cell_m, width=width, height=height, origin=pose)
    return OccupancyGrid(header=header, info=info, data=data)
