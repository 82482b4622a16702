"""Results as ROS messages."""

from array import array
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from changedet_msgs import msg
from geometry_msgs.msg import Point, Quaternion, Transform, TransformStamped, Vector3
from numpy.typing import ArrayLike, NDArray
from sensor_msgs.msg import Image, PointCloud2, PointField
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from changedet import Change, Event, MarkedChange

# As in the report.
_COLOURS = {
    "appeared": (0.88, 0.28, 0.06),
    "altered": (0.61, 0.21, 0.71),
    "disappeared": (0.09, 0.44, 0.84),
}
_CHANGED_POINT = np.dtype([("x", "<f4"), ("y", "<f4"), ("z", "<f4"), ("change", "<u4")])


def _vector(kind: Any, values: ArrayLike) -> Any:
    return kind(**dict(zip("xyzw", np.asarray(values, float).tolist(), strict=False)))


def _time(seconds: float | None) -> Any:
    sec, microseconds = divmod(round((seconds or 0) * 1e6), 10**6)
    return Time(sec=sec, nanosec=microseconds * 1000)


def change_message(change: Change, confirmed: bool, mark: str = "") -> Any:
    return msg.Change(
        id=change.id,
        kind=change.kind,
        sensor=change.sensor,
        mark=mark,
        confirmed=confirmed,
        routine=change.routine,
        min=_vector(Point, change.min),
        max=_vector(Point, change.max),
        footprint=[_vector(Point, (x, y, change.min[2])) for x, y in change.footprint],
        confidence=change.confidence,
        first_seen=_time(change.first_seen.time_s),
        last_seen=_time(change.last_seen.time_s),
    )


def event_message(header: Any, event: Event, confirmed: bool) -> Any:
    change = change_message(event.change, confirmed)
    return msg.Event(header=header, kind=event.kind, reason=event.reason or "", change=change)


def _prism_edges(change: Change) -> NDArray[np.float64]:
    """The two ends of each edge of the footprint, drawn out over the heights of the box."""
    low, high = (
        np.array([(x, y, z) for x, y in change.footprint]) for z in (change.min[2], change.max[2])
    )
    ends = [low, np.roll(low, -1, axis=0), high, np.roll(high, -1, axis=0), low, high]
    return np.stack(ends, axis=1).reshape(-1, 3)


def markers(frame: str, marks: Sequence[MarkedChange], cameras: Mapping[int, ArrayLike]) -> Any:
    """An outline for each lidar change, and a ball where the camera stood for each of its own."""
    found = [Marker(header=Header(frame_id=frame), action=Marker.DELETEALL)]
    for number, marked in enumerate(marks):
        change = marked.change
        if change.sensor == "lidar":
            centre, height = np.add(change.min, change.max) / 2, change.max[2] - change.min[2]
            edges = [_vector(Point, end) for end in _prism_edges(change) - centre]
            body = Marker(type=Marker.LINE_LIST, scale=Vector3(x=0.06), points=edges)
        elif change.id in cameras:
            centre, height = np.asarray(cameras[change.id]), 0.5
            body = Marker(type=Marker.SPHERE, scale=_vector(Vector3, [height] * 3))
        else:
            continue
        opacity = 0.3 if marked.mark == "not_seen" else 0.9
        body.ns = "changes"
        body.color = ColorRGBA(**dict(zip("rgb", _COLOURS[change.kind], strict=True)), a=opacity)
        label = Marker(ns="labels", type=Marker.TEXT_VIEW_FACING, scale=Vector3(z=0.4))
        label.text = f"{change.id} {change.kind} {change.confidence:.2f}"
        label.text += " routine" if change.routine else ""
        label.color = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
        for marker, lift in ((body, 0), (label, height / 2 + 0.3)):
            marker.header.frame_id, marker.frame_locked, marker.id = frame, True, number
            marker.pose.position = _vector(Point, np.add(centre, [0, 0, lift]))
            found.append(marker)
    return MarkerArray(markers=found)


def cloud(header: Any, points: NDArray[Any], change_ids: NDArray[Any]) -> Any:
    records = np.empty(len(points), _CHANGED_POINT)
    names = {name.lower(): name for name in points.dtype.names or ()}
    for axis in "xyz":
        records[axis] = points[names[axis]]
    records["change"] = change_ids
    types = dict.fromkeys("xyz", PointField.FLOAT32) | {"change": PointField.UINT32}
    return PointCloud2(
        header=header,
        height=1,
        width=len(records),
        fields=[
            PointField(name=name, offset=4 * index, datatype=datatype, count=1)
            for index, (name, datatype) in enumerate(types.items())
        ],
        point_step=records.itemsize,
        row_step=records.nbytes,
        data=array("B", records.tobytes()),
        is_dense=True,
    )


def grey_image(header: Any, pixels: NDArray[np.uint8]) -> Any:
    height, width = pixels.shape
    data = array("B", pixels.tobytes())
    return Image(header=header, height=height, width=width, encoding="mono8", step=width, data=data)


def transform(header: Any, child: str, parent_from_child: NDArray[np.float64]) -> Any:
    r = parent_from_child[:3, :3]
    # Four times q qT. Its strongest row gives q even for half a turn.
    products = np.empty((4, 4))
    products[:3, :3] = r + r.T + (1 - np.trace(r)) * np.eye(3)
    products[3, :3] = products[:3, 3] = (r - r.T)[[2, 0, 1], [1, 2, 0]]
    products[3, 3] = 1 + np.trace(r)
    row = products[np.argmax(products.diagonal())]
    rigid = Transform(
        translation=_vector(Vector3, parent_from_child[:3, 3]),
        rotation=_vector(Quaternion, row / np.linalg.norm(row)),
    )
    return TransformStamped(header=header, child_frame_id=child, transform=rigid)
