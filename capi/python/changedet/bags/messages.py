"""numpy views of PointCloud2 and Image messages, from rosbags or rclpy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import Error, Status
from ..frames import ChannelOrder

_FIELD_TYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 8: "f8"}

# An encoding's channels, bytes in a sample, and channel order.
_ENCODINGS: dict[str, tuple[int, int, ChannelOrder]] = {
    "mono8": (1, 1, "rgb"),
    "8uc1": (1, 1, "rgb"),
    "mono16": (1, 2, "rgb"),
    "16uc1": (1, 2, "rgb"),
    "rgb8": (3, 1, "rgb"),
    "bgr8": (3, 1, "bgr"),
    "8uc3": (3, 1, "bgr"),
    "rgba8": (4, 1, "rgb"),
    "bgra8": (4, 1, "bgr"),
    "rgb16": (3, 2, "rgb"),
    "bgr16": (3, 2, "bgr"),
    "rgba16": (4, 2, "rgb"),
    "bgra16": (4, 2, "bgr"),
}


def stamp_ns(message: Any) -> int:
    stamp = message.header.stamp
    return int(stamp.sec) * 10**9 + int(stamp.nanosec)


def frame_name(frame_id: str) -> str:
    return frame_id.lstrip("/")  # ROS 1 allows both spellings of one frame.


def points_of(cloud: Any) -> NDArray[Any]:
    """A PointCloud2 as a structured array."""
    order = ">" if cloud.is_bigendian else "<"
    fields = {f.name: f for f in cloud.fields if f.count <= 1 and f.datatype in _FIELD_TYPES}
    try:
        record = np.dtype(
            {
                "names": list(fields),
                "formats": [order + _FIELD_TYPES[field.datatype] for field in fields.values()],
                "offsets": [field.offset for field in fields.values()],
                "itemsize": cloud.point_step,
            }
        )
        # Some drivers leave row_step at 0, or stale after filtering.
        dense = cloud.width * cloud.point_step
        row_step = dense if len(cloud.data) == dense * cloud.height else max(cloud.row_step, dense)
        shape, strides = (cloud.height, cloud.width), (row_step, cloud.point_step)
        return np.ndarray(shape, record, _checked(cloud.data, shape), strides=strides).reshape(-1)
    except (TypeError, ValueError) as error:
        raise Error(f"a PointCloud2 does not fit its header: {error}", Status.BAD_INPUT) from error


def pixels_of(image: Any) -> tuple[NDArray[Any], ChannelOrder]:
    """An Image as rows, columns and channels, and the order of those."""
    if image.encoding.lower() not in _ENCODINGS:
        known = ", ".join(_ENCODINGS)
        raise Error(f"images are in '{image.encoding}', not one of {known}", Status.BAD_INPUT)
    channels, size, order = _ENCODINGS[image.encoding.lower()]
    sample = f"{'>' if image.is_bigendian else '<'}u{size}"
    shape = (image.height, image.width, channels)
    strides = (max(image.step, image.width * channels * size), channels * size, size)
    try:
        return np.ndarray(shape, sample, _checked(image.data, shape), strides=strides), order
    except (TypeError, ValueError) as error:
        raise Error(f"an Image does not fit its header: {error}", Status.BAD_INPUT) from error


def _checked(data: Any, shape: tuple[int, ...]) -> Any:
    # numpy checks strides against any buffer but an empty one.
    if len(data) == 0 and all(shape):
        raise ValueError("it has no data")
    return data
