"""Live lidar and camera change detection: map a route once, then learn what has changed on it."""

from . import _abi
from .detector import Detector, Recorder
from .errors import Error, Status
from .frames import CalibratedImage, Photo, Scan
from .maps import Map, Mapper
from .results import (
    AcceptedChange,
    Change,
    IgnoredRegion,
    MapInfo,
    PhotoResult,
    PointState,
    ScanResult,
)

__version__: str = _abi.library.changedet_version().decode()

__all__ = [
    "AcceptedChange",
    "CalibratedImage",
    "Change",
    "Detector",
    "Error",
    "IgnoredRegion",
    "Map",
    "MapInfo",
    "Mapper",
    "Photo",
    "PhotoResult",
    "PointState",
    "Recorder",
    "Scan",
    "ScanResult",
    "Status",
]
