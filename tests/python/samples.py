"""The sample logs and the command's results on them, which CTest has `changedet demo` write."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from changedet import Scan

BUILD = Path(os.environ["CHANGEDET_BUILD"])
LIDAR = BUILD / "samples/lidar"
CAMERA = BUILD / "samples/camera"
EXAMPLES = Path(__file__).parents[2] / "examples"
ROS_DATA = Path(os.environ["CHANGEDET_TEST_DATA"], "formats/ros")

needs_camera = pytest.mark.skipif(not CAMERA.exists(), reason="built without OpenCV")
needs_data = pytest.mark.skipif(not ROS_DATA.exists(), reason="CHANGEDET_TEST_DATA is absent")


def scans(drive: str) -> list[Scan]:
    poses = np.loadtxt(LIDAR / drive / "poses.txt").reshape(-1, 3, 4)
    files = sorted((LIDAR / drive).glob("scans/*.bin"))
    clouds = [np.fromfile(file, np.float32).reshape(-1, 4) for file in files]
    return [Scan(cloud, pose) for cloud, pose in zip(clouds, poses, strict=True)]


def changes_in(folder: Path) -> list[dict[str, Any]]:
    """Without the names and times of frames, which depend on where the frames came from."""
    changes = json.loads((folder / "changes.json").read_text())["changes"]
    assert changes
    of_frames = ("frame", "first_seen", "last_seen", "since")
    return [{key: value for key, value in row.items() if key not in of_frames} for row in changes]


def labels_in(folder: Path) -> list[bytes]:
    return [file.read_bytes() for file in sorted(folder.glob("labels/*.label"))]


def pattern(seed: int) -> np.typing.NDArray[np.uint8]:
    """An image of random coloured squares."""
    squares = np.random.default_rng(seed).integers(0, 256, (24, 32, 3), dtype=np.uint8)
    return squares.repeat(10, axis=0).repeat(10, axis=1)
