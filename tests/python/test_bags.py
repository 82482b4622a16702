import json
import shutil
import sqlite3
import subprocess
import tracemalloc
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from mcap.writer import Writer
from rosbags.typesys import Stores, get_typestore
from ruamel.yaml import YAML

from changedet import Error, Map, Photo
from changedet.__main__ import main
from changedet.bags import Bag, SkippedFrames, detect_in_bag, map_bag, points_of
from recording import MOUNT, POINTS, Recording, pose, scans_of, turning
from samples import BUILD, LIDAR, ROS_DATA, changes_in, needs_camera, needs_data, pattern, scans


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


def sample_drive(name: str, count: int | None = None) -> Recording:
    bag = Recording()
    for time, scan in enumerate(scans(name)[:count], 1):
        bag.tf(time, "map", "lidar", np.asarray(scan.world_from_sensor))
        bag.cloud(time, scan.points)
    return bag


def test_the_outputs_and_summary_are_the_commands(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    site, result = LIDAR / "site.cdmap", tmp_path / "result"
    flags = ["-o", result, "--ply", "states", "--keep-out", "--crs", "EPSG:32633"]
    flags += ["--since", LIDAR / "result"]
    command = [BUILD / "bin/changedet", "detect", site, LIDAR / "after", *flags]
    expected = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    files = {file.name for file in result.iterdir()}
    shutil.rmtree(result)

    path = sample_drive("after").save(tmp_path / "after")
    assert main(list(map(str, ["detect", site, path, *flags]))) == 0
    first, *summary = capsys.readouterr().out.splitlines()
    assert first == f"{path}: /points, with poses in 'map' from /tf"
    assert "Report:" in summary[-1]
    assert summary == expected.stdout.splitlines()[-len(summary) :]
    assert {file.name for file in result.iterdir()} == files
    assert files >= {"cloud.ply", "keepout.pgm", "changes.geojson"}


def test_the_status_is_3_if_nothing_was_compared(tmp_path: Path) -> None:
    bag = Recording()
    for time in (1, 2):
        bag.tf(time, "map", "lidar", pose(5000 + time))
        bag.cloud(time, POINTS)
    path, result = bag.save(tmp_path / "bag"), tmp_path / "result"
    assert main(["detect", str(LIDAR / "site.cdmap"), str(path), "-o", str(result)]) == 3
    assert len(json.loads((result / "changes.json").read_text())["frames"]) == 2


def test_a_map_is_replaced_only_by_force_and_a_bag_never(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    path, site = sample_drive("before", 2).save(tmp_path / "bag"), tmp_path / "site.cdmap"
    assert main(["map", str(path), "-o", str(site)]) == 0
    assert f"Map: {site}" in capsys.readouterr().out
    first_id, recorded = Map(site).info().id, path.read_bytes()
    assert main(["map", str(path), "-o", str(site)]) == 2
    assert Map(site).info().id == first_id
    assert main(["map", str(path), "-o", str(site), "--force"]) == 0
    for bag in (path, path.parent):
        assert main(["map", str(bag), "-o", str(path), "--force"]) == 2
    assert path.read_bytes() == recorded


def test_a_sensor_that_the_map_lacks_is_unmapped(tmp_path: Path) -> None:
    bag = sample_drive("after", 2)
    bag.tf(None, "lidar", "camera", MOUNT)
    bag.image(1, pattern(1))
    path, site = bag.save(tmp_path / "bag"), Map(LIDAR / "site.cdmap")
    found = detect_in_bag(site, Bag(path, ["points", "image"]), tmp_path / "result")
    assert found.frames == {"ok": 2, "unmapped": 1}
    with pytest.raises(Error, match="the map has no camera part"):
        detect_in_bag(site, Bag(path, "image"), tmp_path / "result")


@pytest.mark.parametrize("kind", ["bag", "db3", "mcap"])
def test_other_topics_do_no_harm_and_other_sensors_are_named(
    kind: str, tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    bag = turning(kind)
    bag.cloud(1, POINTS)
    bag.laser_scan(1, [1, 2], [])
    odd = {"/other": "pkg/msg/Other", "/raw\x1b[2J": "rslidar_msg/msg/RslidarPacket"}
    path = bag.save(tmp_path / "bag", odd)
    assert len(scans_of(path if kind == "bag" else path.parent)) == 1
    main(["detect", str(LIDAR / "site.cdmap"), str(path), "-o", str(tmp_path / "result")])
    assert [line for line in capsys.readouterr().out.splitlines() if "left out" in line] == [
        f"{path}: left out /raw?[2J (rslidar_msg/msg/RslidarPacket)",
        f"{path}: left out /scan (sensor_msgs/msg/LaserScan)",
    ]


@pytest.mark.parametrize(("kind", "encoding"), [("bag", "ros1"), ("mcap", "cdr")])
def test_an_mcap_may_mix_in_json_and_protobuf(kind: str, encoding: str, tmp_path: Path) -> None:
    bag = turning(kind)
    bag.cloud(2, POINTS)
    with (tmp_path / "mixed.mcap").open("wb") as file:
        writer = Writer(file)
        writer.start()
        for other, schema in (("json", "jsonschema"), ("protobuf", "protobuf")):
            channel = writer.register_channel(
                other, other, writer.register_schema("A", schema, b"\xff")
            )
            writer.add_message(channel, 0, b"{}", 0)
        for topic, name, data in bag.serialized():
            channel = writer.register_channel(
                topic, encoding, writer.register_schema(name, "", b"")
            )
            writer.add_message(channel, 0, data, 0)
        writer.finish()  # type: ignore[no-untyped-call]
    [scan] = scans_of(tmp_path / "mixed.mcap")
    assert np.asarray(scan.world_from_sensor) == pytest.approx(pose(4, yaw=2) @ MOUNT)


def test_a_folder_may_be_split_and_hold_unknown_encodings(tmp_path: Path) -> None:
    first, second = turning("db3"), Recording("db3")
    first.cloud(1, POINTS)
    second.cloud(2, POINTS)
    path = first.save(tmp_path / "a", {"/other": "pkg/srv/Other_Event"})
    path = path.parent.rename(tmp_path / "a ?#b") / path.name
    second.save(tmp_path / "c").rename(path.with_name("more.db3"))
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE message_definitions SET encoding = 'unknown'")
        database.execute("UPDATE topics SET serialization_format = 'json' WHERE name = '/other'")
    yaml, metadata = YAML(), path.with_name("metadata.yaml")
    about = yaml.load(metadata)
    about["rosbag2_bagfile_information"]["relative_file_paths"].append("old_name/more.db3")
    yaml.dump(about, metadata)
    assert [scan.time_s for scan in scans_of(path.parent)] == [1, 2]


@pytest.mark.parametrize("mode", ["FILE", "MESSAGE"])
def test_a_folder_may_be_compressed(mode: str, tmp_path: Path) -> None:
    bag = turning("db3")
    bag.cloud(1, POINTS)
    [scan] = scans_of(bag.save(tmp_path / "bag", compress=mode).parent)
    assert scan.points.tolist() == [tuple(point) for point in POINTS]


def test_poses_are_interpolated_and_frames_without_one_are_reported(tmp_path: Path) -> None:
    bag = turning()
    for time in (0.5, 1.25, 2.5):
        bag.cloud(time, POINTS)
    bag.cloud(1.5, POINTS[:0])
    bag.cloud(1.6, POINTS).width = 3
    causes = r"1 .*earlier than.* 1 .*later than.* 1 .*is empty.* 1 .*does not fit its header"
    with pytest.warns(SkippedFrames, match=causes):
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
    assert [frame["time"] for frame in frames] == [1, 2, 2.5, 3, 4]
    assert frames[0]["reason"] == "no pose: earlier than the first transform of 'lidar'"
    assert frames[2]["reason"] == "the scan is empty"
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
        late.save(tmp_path / "late"): "later than the last transform of 'base'",
        short.save(tmp_path / "short"): "does not fit its header",
        turning().save(tmp_path / "bare"): "or CompressedImage topic among: /tf",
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


def test_an_mcap_without_chunks_is_streamed(tmp_path: Path) -> None:
    bag, wide = turning(), np.ones((10_000, 4), np.float32)
    for time in np.linspace(1, 2, 50):
        bag.cloud(time, wide)
    path = tmp_path / "plain.mcap"
    with path.open("wb") as file:
        writer, channels = Writer(file, use_chunking=False), {}
        writer.start()
        for topic, name, data in bag.serialized():
            if topic not in channels:
                schema = writer.register_schema(name, "", b"")
                channels[topic] = writer.register_channel(topic, "cdr", schema)
            writer.add_message(channels[topic], 0, data, 0)
        writer.finish()  # type: ignore[no-untyped-call]
    opened = Bag(path)
    tracemalloc.start()
    count = sum(1 for _ in opened)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 50
    assert peak < path.stat().st_size / 4


def test_a_db3_that_was_not_closed_gives_all_its_messages_and_stays_as_it_is(
    tmp_path: Path,
) -> None:
    bag = turning("db3")
    bag.cloud(1, POINTS)
    path, killed = bag.save(tmp_path / "bag"), tmp_path / "killed"
    with closing(sqlite3.connect(path, isolation_level=None)) as recorder:
        recorder.execute("PRAGMA journal_mode = WAL")
        columns = "topic_id, timestamp, data"
        recorder.execute(f"INSERT INTO messages ({columns}) SELECT {columns} FROM messages")
        shutil.copytree(path.parent, killed, ignore=shutil.ignore_patterns("*.yaml", "*-shm"))
    files = {file: file.read_bytes() for file in killed.iterdir()}
    with pytest.raises(Error, match=r"no metadata\.yaml.* bag\.db3.*ros2 bag reindex"):
        Bag(killed)
    assert len(scans_of(killed / path.name)) == 2
    assert {file: file.read_bytes() for file in killed.iterdir()} == files


def test_a_cut_off_mcap_is_refused_with_the_remedy(tmp_path: Path) -> None:
    path = turning().save(tmp_path / "bag")
    path.write_bytes(path.read_bytes()[:-1])
    for given in (path, path.parent):
        with pytest.raises(Error, match=r"is cut off.*mcap recover bag\.mcap"):
            Bag(given)


def test_clocks_that_differ_are_named_and_can_be_offset(tmp_path: Path) -> None:
    bag = turning()
    bag.cloud(3601.25, POINTS)
    path = bag.save(tmp_path / "bag")
    with pytest.raises(Error, match=r"begin at 3601\.250 s.* 1\.000 to 2\.000 s.*clocks.*offset"):
        scans_of(path)
    [scan] = scans_of(path, time_offset_s=-3600)
    assert np.asarray(scan.world_from_sensor) == pytest.approx(pose(1, yaw=0.5) @ MOUNT)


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
def test_a_real_bag_without_poses_maps_from_a_fixed_frame(tmp_path: Path) -> None:
    path, topic = ROS_DATA / "ouster.mcap", "/os1_cloud_node/points"
    with pytest.raises(Error, match="no poses"):
        Bag(path, topic)
    bag = Bag(path, topic, world_frame="os1_lidar")
    site: Map = map_bag(bag, tmp_path / "map")
    assert detect_in_bag(site, bag, tmp_path / "result").frames["ok"] >= 2


@needs_data
def test_a_fixed_frame_on_a_vehicle_that_drives_on_is_refused(tmp_path: Path) -> None:
    bag = Bag(ROS_DATA / "luminar.bag", "/luminar_pointcloud", world_frame="luminar_lidar")
    with pytest.raises(Error, match="do not fit the others at their poses"):
        map_bag(bag, tmp_path / "map")


@needs_data
def test_a_real_cloud_with_a_stride_of_26_bytes() -> None:
    data = (ROS_DATA / "cloudini_pointcloud2.cdr").read_bytes()
    points = points_of(
        get_typestore(Stores.LATEST).deserialize_cdr(data, "sensor_msgs/msg/PointCloud2")
    )
    assert points.itemsize == 26
    assert 1 < np.nanmedian(np.hypot(points["x"], points["y"])) < 50
