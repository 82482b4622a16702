"""Live lidar and camera change detection: map a route once, then learn what has changed on it."""

from . import _abi
from .detector import Detector, Recorder
from .errors import Error, Status
from .frames import CalibratedImage, Photo, Scan
from .maps import Map, Mapper
from .results import (
    AcceptedChange,
    BlockedSector,
    Change,
    Coverage,
    Event,
    IgnoredRegion,
    MapInfo,
    MappingSummary,
    MarkedChange,
    Passer,
    PhotoResult,
    PointState,
    PoseFit,
    ScanResult,
    Sighting,
    Summary,
)

__version__: str = _abi.library.changedet_version().decode()

__all__ = [
    "AcceptedChange",
    "BlockedSector",
    "CalibratedImage",
    "Change",
    "Coverage",
    "Detector",
    "Error",
    "Event",
    "IgnoredRegion",
    "Map",
    "MapInfo",
    "Mapper",
    "MappingSummary",
    "MarkedChange",
    "Passer",
    "Photo",
    "PhotoResult",
    "PointState",
    "PoseFit",
    "Recorder",
    "Scan",
    "ScanResult",
    "Sighting",
    "Status",
    "Summary",
]
