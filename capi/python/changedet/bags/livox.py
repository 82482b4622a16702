"""Livox's CustomMsg as a PointCloud2. A general decoder would make an object for each point."""

import struct
from types import SimpleNamespace

# offset_time, x, y, z and reflectivity, by offset and PointField type. Tag and line follow.
_FIELDS = [
    SimpleNamespace(name=name, offset=4 * index, datatype=datatype, count=1)
    for index, (name, datatype) in enumerate(
        {"offset_time": 6, "x": 7, "y": 7, "z": 7, "reflectivity": 2}.items()
    )
]
_POINT_BYTES = 19


def is_livox(message_type: str) -> bool:
    """Each of the three drivers has its own package for the one layout."""
    return message_type.startswith("livox") and message_type.endswith("/CustomMsg")


def cloud_from(data: bytes, cdr: bool) -> SimpleNamespace:
    # Four bytes lead either form: CDR's byte order, or ROS 1's sequence number.
    order, body = ">" if cdr and data[1] == 0 else "<", bytes(data[4:])
    sec, nanosec, length = struct.unpack_from(f"{order}iII", body)
    frame_id = body[12 : 12 + length].rstrip(b"\0").decode()
    # CDR aligns each number to its size.
    timebase, step = 12 + length + (-(12 + length) % 8 if cdr else 0), _POINT_BYTES + cdr
    (count,) = struct.unpack_from(f"{order}16xI", body, timebase)
    points = body[timebase + 20 :]
    if not -1 <= len(points) - count * step < 4:  # The end may lack its padding, or have more.
        raise ValueError("a CustomMsg does not have Livox's layout")
    return SimpleNamespace(
        header=SimpleNamespace(stamp=SimpleNamespace(sec=sec, nanosec=nanosec), frame_id=frame_id),
        height=1,
        width=count,
        fields=_FIELDS,
        is_bigendian=order == ">",
        point_step=step,
        row_step=count * step,
        data=points.ljust(count * step, b"\0"),
    )
