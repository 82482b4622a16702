"""Each test has a robot in a ROS domain of its own."""

import itertools
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from robot import Robot

_DOMAINS = itertools.count(1)


@pytest.fixture
def robot(tmp_path: Path) -> Iterator[Robot]:
    devices = json.loads(subprocess.check_output(["ip", "-json", "link", "show", "up"]))
    assert [device["ifname"] for device in devices if device] == ["lo"], "run it with .ci/ros2"
    robot = Robot(next(_DOMAINS), tmp_path / "node.log")
    yield robot
    robot.close()
