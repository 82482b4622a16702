"""What a robot hands over for each moment of a drive."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike, NDArray

ChannelOrder = Literal["rgb", "bgr"]


@dataclass(frozen=True, eq=False)
class CalibratedImage:
    """From a rectified pinhole camera that looks along its z, with x to the right and y down."""

    image: NDArray[Any]
    fx: float
    fy: float
    cx: float
    cy: float
    camera_from_sensor: ArrayLike
    order: ChannelOrder = "rgb"


@dataclass(frozen=True, eq=False)
class Scan:
    """Points in the sensor's frame, and a 4x4 or 3x4 pose.

    `points` has the columns x, y, z and perhaps intensity, or is a structured array with the
    fields x, y, z and perhaps intensity, rgb and time. float32 positions are read in place.
    `merged` says that they are a merged cloud, whose pose tells only where its frame lies.
    """

    points: NDArray[Any]
    world_from_sensor: ArrayLike
    images: Sequence[CalibratedImage] = ()
    lidar: int = 0
    time_s: float | None = None
    merged: bool = False


@dataclass(frozen=True, eq=False)
class Photo:
    """A uint8 or uint16 image of 1, 3 or 4 channels. With no pose, its place is recognised."""

    image: NDArray[Any]
    world_from_camera: ArrayLike | None = None
    order: ChannelOrder = "rgb"
    time_s: float | None = None
