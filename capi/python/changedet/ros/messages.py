"""What all messages share: a stamp, a frame, and bytes that may not fit their header."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..errors import Error, Status


class Unusable(Error):
    """One message gives no frame, though the next may. Its text serves as a frame's `reason`."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason, Status.BAD_INPUT)


def stamp_ns(message: Any) -> int:
    stamp = message.header.stamp
    return int(stamp.sec) * 10**9 + int(stamp.nanosec)


def stamp_s(message: Any) -> float:
    return stamp_ns(message) / 10**9


def name_of(message: Any, number: int) -> str:
    """A frame's name in a result, from its number among the scans or the photos."""
    return f"{number:06d}_{message.header.stamp.sec}_{message.header.stamp.nanosec:09d}"


def frame_name(frame_id: str) -> str:
    return frame_id.lstrip("/")  # ROS 1 allows both spellings of one frame.


def frame_of(message: Any) -> str:
    return frame_name(message.header.frame_id)


def view(
    data: Any, dtype: DTypeLike, shape: tuple[int, ...], strides: tuple[int, ...], offset: int = 0
) -> NDArray[Any]:
    """An array over a message's bytes."""
    try:
        if len(data) == 0 and all(shape):  # numpy checks strides against any other buffer.
            raise ValueError("it has no data")
        return np.ndarray(shape, np.dtype(dtype), data, offset, strides)
    except (TypeError, ValueError) as error:
        raise Unusable(f"a message does not fit its header: {error}") from error
