"""Poses from tf and Odometry."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest

from changedet import Error, Scan
from changedet.bags import Bag, Gap
from changedet.ros import NoPose, Poses
from recording import MOUNT, POINTS, Recording, pose, scans_of, turning


def placed(bag: Recording, folder: Path, times: list[float], **choices: Any) -> list[Any]:
    """For a cloud at each time, its pose or why it has none."""
    for time in times:
        bag.cloud(time, POINTS)
    frames = Bag(
        bag.save(folder / f"bag{len(list(folder.iterdir()))}"), **choices
    ).frames_and_gaps()
    results: list[Any] = []
    for frame in frames:
        if isinstance(frame, Gap):
            results.append(frame.cause)
        else:
            assert isinstance(frame.data, Scan)
            results.append(pytest.approx(np.asarray(frame.data.world_from_sensor)))
    return results


def driving(times: Any, odometry: bool = False) -> Recording:
    """At 1 m/s."""
    bag = Recording()
    bag.tf(None, "base", "lidar", pose())
    for time in times:
        if odometry:
            bag.odometry(time, pose(time))
        else:
            bag.tf(time, "odom", "base", pose(time))
    return bag


@pytest.mark.parametrize("odometry", [False, True])
def test_a_drop_out_is_not_bridged_but_a_missed_message_is(odometry: bool, tmp_path: Path) -> None:
    times = [1, 2, 3, 5, 6, 7, 11, 12]
    missed, edge, inside = placed(driving(times, odometry), tmp_path, [4, 7, 9])
    assert missed == pose(4)
    assert edge == pose(7)
    assert "within a drop-out" in inside
    assert placed(driving(times, odometry), tmp_path, [9], max_gap_s=4) == [pose(9)]


def test_a_hiccup_is_bridged_and_ten_seconds_never(tmp_path: Path) -> None:
    fast = [*np.arange(1, 1.1, 0.01), *np.arange(1.4, 1.5, 0.01)]
    assert placed(driving(fast), tmp_path, [1.25]) == [pose(1.25)]
    assert "drop-out" in placed(driving([1, 12, 23]), tmp_path, [1, 6])[1]


def test_a_transform_on_tf_goes_stale_though_it_never_moved(tmp_path: Path) -> None:
    bag = driving(range(1, 12))
    for time in (1, 2, 3, 8):
        bag.tf(time, "map", "odom", pose(y=5))
    held, stale = placed(bag, tmp_path, [6, 9], world_frame="map")
    assert held == pose(6, 5)
    assert stale == "no pose: later than the last transform of 'odom'"
    assert placed(bag, tmp_path, [], world_frame="odom") == [pose(6), pose(9)]


def test_a_static_transform_holds_until_the_next(tmp_path: Path) -> None:
    bag = driving([1, 2])
    bag.cloud(1, POINTS)
    bag.tf(None, "base", "lidar", MOUNT)
    bag.cloud(2, POINTS)
    recorded = Bag(bag.save(tmp_path / "bag"))
    for _ in range(2):
        poses = [frame.data.world_from_sensor for frame in recorded if isinstance(frame.data, Scan)]
        assert np.array(poses) == pytest.approx(np.array([pose(1), pose(2) @ MOUNT]))


def test_a_frame_may_change_its_parent(tmp_path: Path) -> None:
    bag = Recording()
    bag.tf(None, "map", "lift", pose(z=10))
    for time, parent in enumerate(["map", "map", "lift", "lift"], 1):
        bag.tf(time, parent, "lidar", pose(time))
    found = placed(bag, tmp_path, [1.5, 2.5, 3.5], world_frame="map")
    assert found == [pose(1.5), pose(2), pose(3.5, z=10)]


def test_self_transforms_and_invalid_ones_are_dropped(tmp_path: Path) -> None:
    bag = driving([1, 2])
    bag.tf(1.5, "base", "base", pose(9))
    bag.tf(None, "lidar", "lidar", pose(9))
    bag.tf(1.5, "", "base", pose(9))
    bag.tf(1.5, "odom", "base", pose(np.nan))
    assert placed(bag, tmp_path, [1.5]) == [pose(1.5)]


def test_the_world_may_be_a_sibling_or_hang_below_the_robot(tmp_path: Path) -> None:
    sibling = turning()
    sibling.tf(None, "odom", "site", pose(y=3))
    assert placed(sibling, tmp_path, [2], world_frame="site") == [pose(4, -3, yaw=2) @ MOUNT]
    inverted = Recording()
    for time in (1, 2):
        inverted.tf(time, "lidar", "odom_lidar", np.linalg.inv(pose(time, yaw=1)))
    assert placed(inverted, tmp_path, [2]) == [pose(2, yaw=1)]


def test_odometry_may_follow_a_sibling_of_the_lidar(tmp_path: Path) -> None:
    bag, imu, base = Recording(), pose(-0.3, 0.4, yaw=-1.5), pose(7, 1, yaw=0.4)
    bag.tf(None, "base", "lidar", MOUNT)
    bag.tf(None, "base", "imu", imu)
    bag.tf(None, "map", "odom", pose(z=2))
    bag.odometry(1, base @ imu, child="imu")
    assert placed(bag, tmp_path, [1], world_frame="map") == [pose(z=2) @ base @ MOUNT]


def robots(*tf_topics: str, points: str) -> Recording:
    """The nth tf topic has its lidar at y = n."""
    bag = Recording()
    for number, topic in enumerate(tf_topics):
        for time in (1, 2):
            bag.tf(time + number / 10, "odom", "lidar", pose(time, number), topic)
    bag.cloud(1.5, POINTS, topic=points)
    return bag


@pytest.mark.parametrize(
    ("tf_topics", "points", "chosen"),
    [
        (["/tf_old", "/tf", "/b/tf"], "/points", 1),
        (["/a/tf", "/b/tf"], "/b/lidar/points", 1),
        (["/a/tf"], "/points", 0),
        (["/a/tf", "/b/tf"], "/points", None),
        (["/tf", "/b/tf"], "/b/points", None),
        (["/tf_old"], "/points", None),
    ],
)
def test_tf_trees_are_never_blended(
    tf_topics: list[str], points: str, chosen: int | None, tmp_path: Path
) -> None:
    path = robots(*tf_topics, points=points).save(tmp_path / "bag")
    if chosen is None:
        with pytest.raises(Error, match=f"tf topics from: {', '.join(sorted(tf_topics))}"):
            Bag(path)
    else:
        assert np.asarray(scans_of(path)[0].world_from_sensor)[1, 3] == chosen
    assert np.asarray(scans_of(path, tf_topics=tf_topics[0])[0].world_from_sensor)[1, 3] == 0


def test_live_poses_keep_ten_seconds_and_survive_a_restart() -> None:
    def add(second: int, x: float) -> None:
        header = SimpleNamespace(stamp=SimpleNamespace(sec=second, nanosec=0), frame_id="odom")
        at = SimpleNamespace(x=x, y=0, z=0)
        rigid = SimpleNamespace(translation=at, rotation=SimpleNamespace(x=0, y=0, z=0, w=1))
        link = SimpleNamespace(header=header, child_frame_id="base", transform=rigid)
        poses.add_tf(SimpleNamespace(transforms=[link]))

    poses = Poses(live=True)
    for second in range(31):
        add(second, second)
    assert poses.pose("odom", "base", 20 * 10**9) == pytest.approx(pose(20))
    with pytest.raises(NoPose, match="earlier"):
        poses.pose("odom", "base", 19 * 10**9)
    add(1, -1)
    assert poses.pose("odom", "base", 10**9) == pytest.approx(pose(-1))
    with pytest.raises(NoPose, match="later"):
        poses.pose("odom", "base", 25 * 10**9)
