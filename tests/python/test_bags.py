import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from rosbags.typesys import Stores, get_typestore

from changedet import Error, Map, Photo, Scan
from changedet.__main__ import main
from changedet.bags import Bag, SkippedFrames, detect_in_bag, map_bag, points_of
from recording import Recording, pose
from samples import LIDAR, ROS_DATA, changes_in, needs_camera, needs_data, pattern, scans

POINTS = np.array([[1, 2, 3, 0.5], [4, 5, 6, 0.25]], np.float32)
MOUNT = pose(0.5, 0, 1, yaw=0.3)


def scans_of(path: Path, **choices: Any) -> list[Scan]:
    return [frame.data for frame in Bag(path, **choices) if isinstance(frame.data, Scan)]


def turning(kind: str = "mcap") -> Recording:
    """From time 1 to 2 the base goes 4 m and turns by 2 radians."""
    bag = Recording(kind)
    bag.tf(None, "base", "/lidar", MOUNT)
    bag.tf(2, "odom", "base", pose(4, yaw=2))
    bag.tf(1, "odom", "base", pose())
    return bag


@pytest.mark.parametrize("kind", ["bag", "db3", "mcap"])
def test_a_bag_gives_the_commands_changes(kind: str, tmp_path: Path) -> None:
    bag = Recording(kind)
    bag.tf(None, "base", "lidar", MOUNT)
    for time, scan in enumerate(scans("after"), 1):
        base = np.asarray(scan.world_from_sensor) @ np.linalg.inv(MOUNT)
        bag.cloud(time, scan.points)
        if kind == "db3":
            bag.odometry(time, base)
        else:
            bag.tf(time, "map", "base", base)
    path, result = bag.save(tmp_path / "after"), tmp_path / "result"
    assert main(["detect", str(LIDAR / "site.cdmap"), str(path), "-o", str(result)]) == 0
    for found, expected in zip(changes_in(result), changes_in(LIDAR / "result"), strict=True):
        assert found["kind"] == expected["kind"]
        assert found["min"] + found["max"] == pytest.approx(
            expected["min"] + expected["max"], abs=0.01
        )


def test_poses_are_interpolated_and_frames_without_one_are_reported(tmp_path: Path) -> None:
    bag = turning()
    for time in (0.5, 1.25, 2.5):
        bag.cloud(time, POINTS)
    bag.cloud(1.5, POINTS[:0])
    with pytest.warns(SkippedFrames, match=r"2 messages lie outside .* and 1 messages are empty"):
        [scan] = scans_of(bag.save(tmp_path / "bag").parent)
    assert np.asarray(scan.world_from_sensor) == pytest.approx(pose(1, yaw=0.5) @ MOUNT)
    assert scan.points.tolist() == [tuple(point) for point in POINTS]


def test_scans_that_are_empty_or_have_no_pose_are_lost(tmp_path: Path) -> None:
    bag = Recording("mcap")
    drive = list(scans("after"))[:4]
    for time, scan in enumerate(drive, 1):
        bag.cloud(time, scan.points)
        if time in (2, 3):
            bag.tf(time, "map", "lidar", np.asarray(scan.world_from_sensor))
        if time == 2:
            bag.cloud(2.5, POINTS[:0])
    result = tmp_path / "result"
    found = detect_in_bag(Map(LIDAR / "site.cdmap"), Bag(bag.save(tmp_path / "bag")), result)
    assert found.frames == {"ok": 2, "lost": 3}
    frames = json.loads((result / "changes.json").read_text())["frames"]
    assert [frame["status"] for frame in frames] == ["lost", "ok", "lost", "ok", "lost"]
    labels = result / "labels" / f"{frames[0]['name']}.label"
    assert labels.read_bytes() == bytes(4 * len(drive[0].points))


def test_what_is_ambiguous_is_listed(tmp_path: Path) -> None:
    bag = turning()
    bag.tf(None, "map", "odom", pose(y=10))
    bag.tf(None, "base", "rear", pose(-1))
    bag.cloud(1, POINTS)
    bag.cloud(1, POINTS, "rear", "/rear")
    path = bag.save(tmp_path / "bag")
    with pytest.raises(Error, match=r"bag\.mcap: choose the topic from: /points, /rear"):
        Bag(path)
    with pytest.raises(Error, match="no topic '/velodyne'; the choices are: /points, /rear"):
        Bag(path, "/velodyne")
    with pytest.raises(Error, match="choose the world frame from: odom, map"):
        Bag(path, "points")
    with pytest.raises(Error, match="no world frame 'utm'"):
        Bag(path, "points", world_frame="utm")
    front, rear = scans_of(path, topics=["points", "rear"], world_frame="map")
    assert (front.lidar, rear.lidar) == (0, 1)
    assert np.asarray(rear.world_from_sensor) == pytest.approx(pose(-1, 10))


def test_odometry_needs_one_topic_and_the_sensors_mount(tmp_path: Path) -> None:
    bag = Recording()
    bag.odometry(1, pose(3), "/wheels")
    bag.odometry(1, pose(5), "/slam")
    bag.cloud(1, POINTS)
    path = bag.save(tmp_path / "bag")
    with pytest.raises(Error, match="choose the odometry topic from: /slam, /wheels"):
        Bag(path)
    with pytest.raises(Error, match=r"no poses: .* mount"):
        Bag(path, odometry="/slam")
    [scan] = scans_of(path, odometry="/slam", mount=[0, 0, 2, 0, 0, 0, 1])
    assert np.asarray(scan.world_from_sensor) == pytest.approx(pose(5, 0, 2))


def test_registered_clouds_go_back_to_their_sensor(tmp_path: Path) -> None:
    bag, world_from_lidar = turning(), pose(4, yaw=2) @ MOUNT
    registered = POINTS.copy()
    registered[:, :3] = POINTS[:, :3] @ world_from_lidar[:3, :3].T + world_from_lidar[:3, 3]
    bag.cloud(2, registered, "odom")
    path = bag.save(tmp_path / "bag")
    with pytest.raises(
        Error, match="world frame 'odom'; choose their sensor frame from: base, lidar"
    ):
        Bag(path)
    [scan] = scans_of(path, sensor_frame="lidar")
    assert np.array(scan.points.tolist()) == pytest.approx(POINTS, abs=1e-5)


def test_failures_are_one_line_and_write_nothing(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    unposed, late, short = Recording(), turning(), turning()
    unposed.tf(None, "base", "lidar", MOUNT)
    unposed.cloud(1, POINTS)
    late.cloud(100, POINTS)
    short.cloud(1, POINTS).width = 3
    cases = {
        unposed.save(tmp_path / "unposed"): "no poses",
        late.save(tmp_path / "late"): "outside the time that has poses",
        short.save(tmp_path / "short"): "does not fit its header",
        turning().save(tmp_path / "bare"): "no PointCloud2 or Image topic",
        tmp_path / "absent.bag": "No such file",
    }
    for kind in ("bag", "db3", "mcap"):
        path = turning(kind).save(tmp_path / f"cut_{kind}")
        path.write_bytes(path.read_bytes()[:300])
        cases[path] = "cannot be read as a ROS bag"
    for path, words in cases.items():
        assert main(["map", str(path), "-o", str(tmp_path / "site.cdmap")]) == 2
        [line] = capsys.readouterr().err.splitlines()
        assert str(path) in line
        assert words in line
        assert not list(tmp_path.glob("site.*"))


@needs_camera
def test_images_without_poses_are_recognised(tmp_path: Path) -> None:
    bag = Recording()
    bag.image(1, pattern(1))
    with pytest.warns(UserWarning, match="no poses"):
        photos = Bag(bag.save(tmp_path / "bag"))
    [(_, photo)] = photos
    assert isinstance(photo, Photo)
    assert photo.order == "bgr"
    assert np.array_equal(photo.image[..., ::-1], pattern(1))
    found = detect_in_bag(map_bag(photos, tmp_path / "map"), photos, tmp_path / "result")
    assert (found.frames, found.changes) == ({"ok": 1}, [])
    assert len(list(tmp_path.glob("result/masks/*.png"))) == 1


@needs_camera
def test_images_that_are_empty_or_have_no_pose_are_lost(tmp_path: Path) -> None:
    bag = turning()
    bag.tf(None, "base", "camera", MOUNT)
    bag.image(0.5, pattern(1))
    bag.image(1, pattern(1))
    bag.image(1.5, pattern(1)[:, :0])
    photos = Bag(bag.save(tmp_path / "bag"))
    with pytest.warns(SkippedFrames):
        site = map_bag(photos, tmp_path / "map")
    assert detect_in_bag(site, photos, tmp_path / "result").frames == {"ok": 1, "lost": 2}


@needs_data
@pytest.mark.parametrize(
    ("name", "topic", "frame", "status"),
    [
        # This vehicle drives on, so the fixed frame is a wrong pose and must show as one.
        ("luminar.bag", "/luminar_pointcloud", "luminar_lidar", "lost"),
        ("ouster.mcap", "/os1_cloud_node/points", "os1_lidar", "ok"),
    ],
)
def test_real_bags_have_no_poses_but_map_from_a_fixed_frame(
    name: str, topic: str, frame: str, status: Any, tmp_path: Path
) -> None:
    with pytest.raises(Error, match="no poses"):
        Bag(ROS_DATA / name, topic)
    bag = Bag(ROS_DATA / name, topic, world_frame=frame)
    site: Map = map_bag(bag, tmp_path / "map")
    found = detect_in_bag(site, bag, tmp_path / "result")
    assert found.frames[status] >= 2


@needs_data
def test_a_real_cloud_with_a_stride_of_26_bytes() -> None:
    data = (ROS_DATA / "cloudini_pointcloud2.cdr").read_bytes()
    points = points_of(
        get_typestore(Stores.LATEST).deserialize_cdr(data, "sensor_msgs/msg/PointCloud2")
    )
    assert points.itemsize == 26
    assert 1 < np.nanmedian(np.hypot(points["x"], points["y"])) < 50
