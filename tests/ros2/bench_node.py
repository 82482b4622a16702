"""The node's CPU time for a 128-beam scan at 10 Hz, beside that of the library's call on it.

.ci/ros2 -s -o python_files=bench_node.py
"""

import time
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray

from changedet import Detector, Map, Mapper, Scan
from changedet.ros import points_of
from hall import CRATE, MOUNT, ROUTE, scan
from robot import Robot, cloud, tf

_LAPS, _PERIOD_S = 4, 0.1


def cpu_s(pid: int) -> NDArray[np.float64]:
    """Of the node's own threads, and of the middleware's."""
    seconds = np.zeros(2)
    for task in Path(f"/proc/{pid}/task").iterdir():
        of_dds = (task / "comm").read_text().startswith("dds")
        seconds[int(of_dds)] += int((task / "schedstat").read_text().split()[0]) / 1e9
    return seconds


@pytest.mark.parametrize(("scale", "point_bytes"), [(1, 16), (1, 48), (3, 16), (3, 48)])
def test_cost(scale: int, point_bytes: int, robot: Robot, tmp_path: Path) -> None:
    """At three times its size, the hall fills the lidar's range as a yard would."""
    route = [base.copy() for base in ROUTE]
    for base in route:
        base[:3, 3] = scale * base[:3, 3] + (scale - 1) * base[:3, :3] @ MOUNT[:3, 3]
    with Mapper(tmp_path / "hall.cdmap", threads=1) as mapper:
        for base, scaled in zip(ROUTE, route, strict=True):
            mapper.add(Scan(scale * scan(base, beams=128, columns=1024), scaled @ MOUNT))
        detector = Detector(Map(mapper.finish().path), threads=1)
    sweeps = [scale * scan(base, CRATE, beams=128, columns=1024) for base in ROUTE]
    robot.launch({"map": str(tmp_path / "hall.cdmap")}, status_period_s=1.0, max_delay_s=100.0)
    robot.publish("/tf_static", tf(0, "base", "lidar", MOUNT))
    stamps: list[float] = []

    def drive(laps: int) -> float:
        """Returns the library's time, on the same scans in this process."""
        library_s = 0.0
        for stop in [*range(len(ROUTE)), *reversed(range(len(ROUTE)))] * laps:
            due_s = time.monotonic() + _PERIOD_S
            stamps.append(100 + len(stamps) * _PERIOD_S)
            message = cloud(stamps[-1], sweeps[stop], point_step=point_bytes)
            robot.publish("/tf", tf(stamps[-1], "map", "base", route[stop]))
            robot.publish("/points", message, 100)
            robot.spin_until(due_s)
            frame = Scan(points_of(message), route[stop] @ MOUNT, time_s=stamps[-1])
            library_s -= time.thread_time()
            detector.detect(frame)
            library_s += time.thread_time()
        return library_s

    drive(1)  # Both load their tiles.
    first, before_s = len(robot.heard["frames"]), cpu_s(robot.pid)
    library_ms = 1000 * drive(_LAPS) / (2 * len(ROUTE) * _LAPS)
    scans = len(robot.heard["frames"]) - first
    node_ms, dds_ms = 1000 * (cpu_s(robot.pid) - before_s) / scans
    robot.until(lambda: len(robot.heard["frames"]) == len(stamps))
    assert {status.status for status in robot.heard["frames"]} == {"ok"}
    ratio = (node_ms + dds_ms) / library_ms
    print(f"\nscale {scale}, {point_bytes} bytes a point, {scans} scans: {ratio:.2f} times")
    print(f"library {library_ms:.1f} ms; node {node_ms:.1f} ms, and {dds_ms:.1f} ms in DDS")
