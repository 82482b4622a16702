"""The points of a PointCloud2 or a LaserScan."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .messages import view

_FIELD_TYPES = dict(enumerate(["i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"], 1))


def points_of(cloud: Any) -> NDArray[Any]:
    """A structured array with a record for each point or beam. A PointCloud2 is not copied."""
    return _of_laser_scan(cloud) if hasattr(cloud, "ranges") else _of_point_cloud(cloud)


def _of_point_cloud(cloud: Any) -> NDArray[Any]:
    order = ">" if cloud.is_bigendian else "<"
    fields = {f.name: f for f in cloud.fields if f.count <= 1 and f.datatype in _FIELD_TYPES}
    record: Any = {
        "names": list(fields),
        "formats": [order + _FIELD_TYPES[field.datatype] for field in fields.values()],
        "offsets": [field.offset for field in fields.values()],
        "itemsize": cloud.point_step,
    }
    # Some drivers leave row_step at 0, or stale after filtering.
    dense = cloud.width * cloud.point_step
    row_step = dense if len(cloud.data) == dense * cloud.height else max(cloud.row_step, dense)
    shape, strides = (cloud.height, cloud.width), (row_step, cloud.point_step)
    return view(cloud.data, record, shape, strides).reshape(-1)


def _of_laser_scan(scan: Any) -> NDArray[Any]:
    measured = np.asarray(scan.ranges)
    # Many drivers report a beam without a return as exactly range_max.
    ranges = np.where((measured >= scan.range_min) & (measured < scan.range_max), measured, np.nan)
    beams = np.arange(len(ranges))
    angles = scan.angle_min + beams * scan.angle_increment
    columns = {"x": ranges * np.cos(angles), "y": ranges * np.sin(angles), "z": ranges * 0}
    if len(scan.intensities) == len(ranges):
        columns["intensity"] = np.asarray(scan.intensities)
    if scan.time_increment:
        columns["time"] = beams * scan.time_increment
    points = np.empty(len(ranges), [(name, np.float32) for name in columns])
    for name, column in columns.items():
        points[name] = column
    return points
