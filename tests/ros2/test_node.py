"""The node in a process of its own, over real rclpy and Fast DDS. .ci/ros2 runs this."""

import ast
import json
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from changedet_msgs import msg
from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import MapMetaData, OccupancyGrid
from sensor_msgs.msg import LaserScan
from visualization_msgs.msg import Marker

from changedet import Change, Event, Map, Mapper, MarkedChange, Scan, results
from changedet.ros import Poses, points_of
from changedet_ros import messages
from changedet_ros.keep_out import Layout, keep_out_grid
from changedet_ros.patrol import Patrol
from changedet_ros.settings import Settings
from hall import CRATE, MOUNT, ROUTE, pose, scan
from robot import (
    LATCHED,
    OUTPUTS,
    SHARE,
    Robot,
    camera_info,
    cloud,
    command_line,
    depth_image,
    header,
    image,
    odometry,
    tf,
)

LIDAR = "/front/points"


@pytest.fixture(scope="module")
def mapped_hall(tmp_path_factory: pytest.TempPathFactory) -> Path:
    with Mapper(tmp_path_factory.mktemp("hall") / "hall.cdmap", threads=1) as mapper:
        for base in ROUTE:
            mapper.add(Scan(scan(base), base @ MOUNT))
        return mapper.finish().path


@pytest.fixture
def site(mapped_hall: Path, tmp_path: Path) -> str:
    return str(shutil.copy(mapped_hall, tmp_path))


def xyz(vector: Any) -> list[float]:
    return [vector.x, vector.y, vector.z]


def is_the_crate(change: Any) -> bool:
    box = np.array([xyz(change.min), xyz(change.max)])
    return bool(change.kind == "appeared" and np.abs(box - CRATE).max() < 0.6)


def keeps_out(grid: Any, x: float, y: float) -> bool:
    cells = np.reshape(grid.data, (grid.info.height, grid.info.width))
    assert set(np.unique(cells)) <= {-1, 100}  # A free cell would open unknown space.
    column, row = (np.array([x, y]) - xyz(grid.info.origin.position)[:2]) // grid.info.resolution
    inside = 0 <= row < grid.info.height and 0 <= column < grid.info.width
    return bool(inside and cells[int(row), int(column)] == 100)


def patrol(robot: Robot, error: Any) -> Any:
    """Drives past the crate with poses that are off by `error`. Returns its change."""
    robot.publish("/tf_static", tf(0, "base", "lidar", MOUNT))
    for time, base in enumerate(ROUTE, 100):
        link = tf(time, "map", "base", error @ base)
        assert robot.sense(LIDAR, cloud(time, scan(base, CRATE)), "/tf", link)["status"] == "ok"
    robot.until(lambda: any(map(is_the_crate, robot.heard["changes"][-1].changes)))
    [change] = robot.heard["changes"][-1].changes
    return change


def test_it_maps_from_odometry_and_then_patrols(robot: Robot, tmp_path: Path) -> None:
    path = tmp_path / "new.cdmap"
    robot.launch({"map": str(path), "mode": "map", "points": LIDAR}, odometry_topic="/odom")
    robot.publish("/tf_static", tf(0, "base", "lidar", MOUNT))
    registered = robot.sense(LIDAR, cloud(0, scan(ROUTE[0]), "map"))
    assert "in the world frame" in registered["reason"]
    assert not robot.call("save_map").success
    for time, base in enumerate(ROUTE, 1):
        robot.sense(LIDAR, cloud(time, scan(base)), "/odom", odometry(time, base))
    assert not path.exists()

    assert robot.call("save_map").success
    surface = Map(path).points([-50] * 3, [50] * 3)
    assert np.ptp(surface, axis=0) == pytest.approx([19.4, 11.4, 3.85], abs=0.3)
    for time, base in enumerate(ROUTE[::-1], 11):
        robot.sense(LIDAR, cloud(time, scan(base, CRATE)), "/odom", odometry(time, base))
    robot.until(lambda: any(map(is_the_crate, robot.heard["changes"][-1].changes)))
    assert not robot.call("save_map").success
    assert "`reports`" in robot.call("save_report").message

    [change] = robot.heard["changes"][-1].changes
    assert robot.call("accept", id=change.id).success
    robot.until(lambda: not robot.heard["changes"][-1].changes)
    assert len(Map(path).info().accepted) == 1


def test_it_publishes_a_change(robot: Robot, site: str) -> None:
    robot.launch({"map": site, "points": LIDAR})
    error = pose(0.5, -0.3, yaw=0.02)
    change = patrol(robot, error)
    assert 100 <= change.first_seen.sec < change.last_seen.sec <= 109

    robot.until(lambda: [e.kind for e in robot.heard["events"] if e.change.id == change.id][1:])
    kinds = [event.kind for event in robot.heard["events"] if event.change.id == change.id]
    assert kinds == [msg.Event.BEGAN, msg.Event.CONFIRMED]
    robot.until(lambda: robot.heard["frames"][-1].header.stamp.sec == 109)
    assert {(each.topic, each.status) for each in robot.heard["frames"]} == {(LIDAR, "ok")}

    present: list[Any] = []
    robot.listen("/changedet/changes", msg.Changes, LATCHED, present)
    robot.until(lambda: present)
    assert [(each.id, each.confirmed) for each in present[0].changes] == [(change.id, True)]
    assert robot.offered("/changedet/events").durability.name == "VOLATILE"

    centre = CRATE.mean(axis=0)
    robot.until(lambda: keeps_out(robot.heard["keep_out"][-1], *centre[:2]))
    assert not keeps_out(robot.heard["keep_out"][-1], 4.6, 0)
    robot.publish("/map", OccupancyGrid(info=MapMetaData(width=3000, height=10)), LATCHED)
    robot.until(lambda: robot.heard["keep_out"][-1].info.width == 3000)
    assert keeps_out(robot.heard["keep_out"][-1], *centre[:2])
    robot.until(lambda: len(robot.heard["markers"][-1].markers) == 3)
    clear, box, label = robot.heard["markers"][-1].markers
    assert (clear.action, box.header.frame_id) == (Marker.DELETEALL, "changedet_map")
    assert xyz(box.pose.position) == pytest.approx(centre, abs=0.6)
    assert label.text.startswith(f"{change.id} appeared")

    changed = max(robot.heard["points"], key=lambda message: message.width)
    points, sensor = points_of(changed), ROUTE[changed.header.stamp.sec - 100] @ MOUNT
    on_it = points[points["change"] == change.id]
    in_map = np.c_[on_it["x"], on_it["y"], on_it["z"]] @ sensor[:3, :3].T + sensor[:3, 3]
    assert len(in_map) > 50
    assert np.abs(in_map - centre).max() < 1.2

    poses = Poses()
    robot.until(lambda: 109 in stamps_of_the_map_frame(robot))
    for message in robot.heard["tf"]:
        poses.add_tf(message)
    assert poses.pose("map", "changedet_map", 109 * 10**9) == pytest.approx(error, abs=0.1)

    assert robot.status(LIDAR)["level"] == DiagnosticStatus.OK
    robot.until(lambda: float(robot.status("patrol")["coverage"]) > 0.5)


def stamps_of_the_map_frame(robot: Robot) -> list[int]:
    links = [link for message in robot.heard["tf"] for link in message.transforms]
    return [link.header.stamp.sec for link in links if link.child_frame_id == "changedet_map"]


def test_a_change_stays_open_after_a_report_until_accepted(
    robot: Robot, site: str, tmp_path: Path
) -> None:
    robot.launch({"map": site, "points": LIDAR}, reports=str(tmp_path / "reports"))
    change = patrol(robot, np.eye(4))
    unplaced = robot.sense(LIDAR, cloud(50, scan(ROUTE[0])))
    assert (unplaced["status"], unplaced["level"]) == ("lost", DiagnosticStatus.WARN)

    answer = robot.call("save_report")
    [report] = tmp_path.glob("reports/*/report.html")
    assert str(report) in answer.message
    result = json.loads(report.with_name("changes.json").read_text())
    assert [found["id"] for found in result["changes"]] == [change.id]
    assert result["frames"][-1]["reason"] == unplaced["reason"]

    robot.until(lambda: [c.mark for c in robot.heard["changes"][-1].changes] == ["not_seen"])
    robot.until(lambda: keeps_out(robot.heard["keep_out"][-1], 4.6, 3))
    assert not robot.call("accept", id=change.id + 1000).success
    assert robot.call("accept", id=change.id).success
    robot.until(lambda: not keeps_out(robot.heard["keep_out"][-1], 4.6, 3))
    assert [edit.change.id for edit in Map(site).info().accepted] == [change.id]

    robot.sense(LIDAR, cloud(109, scan(ROUTE[-1], CRATE)))
    assert robot.interrupt() == 0
    assert len(list(tmp_path.glob("reports/*/report.html"))) == 2


def test_what_joins_an_accepted_change_is_reported(site: str) -> None:
    patrol = Patrol(Settings(site, options={"threads": 1}), None)

    def drive(start_s: int, *things: Any) -> list[str]:
        scans = [
            Scan(scan(base, *things), base @ MOUNT, time_s=time)
            for time, base in enumerate([*ROUTE, *ROUTE[::-1]], start_s)
        ]
        return [event.kind for each in scans for event in patrol.compare(None, each)[1]]

    drive(0, CRATE)
    [marked] = patrol.open_changes()
    patrol.accept(marked.change.id, either=False)
    assert (drive(20, CRATE), patrol.open_changes()) == ([], [])
    assert "confirmed" in drive(40, CRATE, np.array([[5.2, 2.4, 0.05], [7.6, 3.6, 1.3]]))
    assert max(each.change.max[0] for each in patrol.open_changes()) > 7


def test_large_clouds_arrive_from_a_reliable_publisher(robot: Robot, site: str) -> None:
    robot.launch({"map": site, "points": LIDAR})
    message = cloud(1, scan(ROUTE[0]), "map", point_step=512)  # 6 MB, and refused unread.
    for _ in range(5):
        robot.publish(LIDAR, message, 10)
    robot.until(lambda: robot.status(LIDAR)["received"] == 5)
    assert robot.status(LIDAR)["missed"] == 0
    assert robot.asked(LIDAR).reliability.name == "RELIABLE"


def test_a_qos_override_wins_over_the_publishers(robot: Robot, site: str) -> None:
    override = {f"qos_overrides.{LIDAR}.subscription.reliability": "best_effort"}
    robot.launch({"map": site, "points": LIDAR}, **override)
    robot.publish(LIDAR, cloud(1, np.ones((1, 3))), 10)
    assert robot.asked(LIDAR).reliability.name == "BEST_EFFORT"


def test_clouds_that_never_arrive_are_counted(robot: Robot, site: str) -> None:
    robot.launch({"map": site, "points": LIDAR})
    small, large = (cloud(1, scan(ROUTE[0])[:n], "map", point_step=512) for n in (10, None))
    robot.deliver(LIDAR, small)
    with robot.node_stopped():
        for _ in range(10):  # Far more than the transport's buffers hold.
            robot.publish(LIDAR, large)
    robot.until(lambda: robot.status(LIDAR)["missed"] >= 5, lambda: robot.publish(LIDAR, small))
    robot.until(lambda: "frames on their way" in robot.log.read_text())


def test_depth_images_are_scans_and_calibrated_images_colour_them(
    robot: Robot, tmp_path: Path
) -> None:
    path, topics = (
        tmp_path / "wall.cdmap",
        {"depth_topics": "/d/image", "colour_topics": "/c/image"},
    )
    robot.launch({"map": str(path), "mode": "map"}, cloud_topics="", **topics)
    robot.publish("/tf_static", tf(0, "map", "camera", pose(2)))
    robot.publish("/tf", tf(1, "odom", "base", pose()))
    wall = depth_image(1, np.random.default_rng(0).normal(3, 0.005, (60, 80)))

    def show() -> None:
        robot.publish("/c/image", image(1, np.full((60, 80), 90, np.uint8)))
        robot.publish("/d/image", wall)

    robot.until(lambda: robot.heard["frames"], show)
    assert "no CameraInfo has come on /d/camera_info" in robot.heard["frames"][0].reason
    for topic in ("/d/camera_info", "/c/camera_info"):
        robot.publish(topic, camera_info(60, 80, 60.0), LATCHED)
    robot.until(lambda: robot.status("colour from /c/image")["coloured"], show)
    assert robot.call("save_map").success
    surface = Map(path).points([-50] * 3, [50] * 3)
    corners = [*surface.min(axis=0), *surface.max(axis=0)]
    assert corners == pytest.approx([0, -1.5, 3, 4, 1.5, 3], abs=0.2)


def test_when_it_falls_behind_it_drops_scans_and_says_so(robot: Robot, site: str) -> None:
    robot.launch({"map": site, "points": LIDAR}, max_delay_s=0)
    robot.publish("/tf_static", tf(0, "base", "lidar", MOUNT))
    poses = tf(0, "map", "base", ROUTE[0])
    for time, base in enumerate(ROUTE[:5], 1):
        robot.deliver(LIDAR, cloud(time, scan(base)))
        poses.transforms += tf(time, "map", "base", base).transforms
    counts = robot.settle(LIDAR, lambda: robot.publish("/tf", poses))  # All are due at once.
    assert (counts["handled"], counts["dropped"]) == (1, counts["received"] - 1)
    robot.until(lambda: f"falling behind: dropped {counts['dropped']}" in robot.log.read_text())
    robot.until(lambda: stamps_of_the_map_frame(robot) == [5])


def test_a_camera_needs_no_poses(robot: Robot, tmp_path: Path) -> None:
    random = np.random.default_rng(1)
    wall = np.full((240, 320), 128, np.uint8)
    for size in np.geomspace(100, 6, 400).astype(int):
        y, x = random.integers(0, [240, 320])
        wall[max(y - size, 0) : y, max(x - size, 0) : x] = random.integers(40, 215)
    later = wall.copy()
    later[120:200, 150:210] = np.where(np.add.outer(range(80), range(60)) // 9 % 2, 235, 20)

    arguments = {"map": str(tmp_path / "wall.cdmap"), "mode": "map"}
    robot.launch(arguments, cloud_topics="", image_topic="/image", world_frame="")
    robot.sense("/image", image(1, wall))
    assert robot.call("save_map").success
    assert robot.sense("/image", image(2, later))["status"] == "ok"
    robot.until(lambda: robot.heard["mask"], lambda: robot.publish("/image", image(3, later)))
    assert np.reshape(robot.heard["mask"][-1].data, wall.shape)[160, 180]
    robot.until(lambda: [c.sensor for c in robot.heard["changes"][-1].changes] == ["camera"])


def test_a_new_map_is_saved_on_ctrl_c(robot: Robot, tmp_path: Path) -> None:
    path = tmp_path / "ring.cdmap"
    robot.launch({"map": str(path), "mode": "map"}, cloud_topics="", laser_scan_topics="/scan")
    ring = LaserScan(header=header(1, "laser"), angle_increment=np.pi / 360, range_max=20.0)
    # Without noise, the ring would be a driver's placeholders for rays that met nothing.
    ring.ranges = np.random.default_rng(0).normal(4, 0.01, 720).tolist()
    robot.sense("/scan", ring, "/tf", tf(1, "map", "laser", pose(2)))
    assert robot.interrupt() == 0
    surface = Map(path).points([-50] * 3, [50] * 3)
    assert np.hypot(surface[:, 0] - 2, surface[:, 1]) == pytest.approx(4, abs=0.2)


def test_a_misspelt_parameter_stops_it(robot: Robot, site: str) -> None:
    words = command_line({"map": site}, {"wrold_frame": "odom"})
    done = subprocess.run(words, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2
    assert "no parameter `wrold_frame`" in done.stderr


def test_the_configurations_fit_the_node() -> None:
    given = yaml.safe_load((SHARE / "config/changedet.yaml").read_text())["/**"]["ros__parameters"]
    assert given | {"map": "m", "mode": "detect", "options": {}} == asdict(Settings("m"))
    view = yaml.safe_load((SHARE / "config/changedet.rviz").read_text())["Visualization Manager"]
    assert view["Global Options"]["Fixed Frame"] == given["map_frame"]
    for display in view["Displays"][2:]:
        kind, qos = OUTPUTS[display["Topic"]["Value"]]
        assert display["Class"].split("/")[1] == kind.__name__.replace("OccupancyGrid", "Map")
        assert (
            display["Topic"]["Reliability Policy"] == qos.reliability.name.replace("_", " ").title()
        )


def test_the_package_names_all_that_it_imports() -> None:
    package = Path(__file__).parents[2] / "capi/ros2/changedet_ros"
    named = {each.text for each in ElementTree.parse(package / "package.xml").iter("exec_depend")}
    nodes = [n for file in package.glob("*/*.py") for n in ast.walk(ast.parse(file.read_text()))]
    modules = [n.module or "" for n in nodes if isinstance(n, ast.ImportFrom) and not n.level]
    modules += [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
    needed = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    assert {name for name in needed if named.isdisjoint([name, f"python3-{name}"])} == {"changedet"}


def test_the_constants_are_the_librarys_words() -> None:
    words = {
        msg.Change: (results.Kind, results.Sensor),
        msg.Event: (results.EventKind, results.EndReason),
        msg.FrameStatus: (results.FrameStatus,),
    }
    for kind, literals in words.items():
        for word in (word for literal in literals for word in get_args(literal)):
            assert getattr(kind, word.upper()) == word


def test_any_turn_survives_as_a_quaternion() -> None:
    for turn in (np.diag([1.0, -1, -1, 1]), pose(1, 2, 3, yaw=np.pi), np.eye(4)[[1, 2, 0, 3]]):
        poses, message = Poses(), tf(0, "a", "b", np.eye(4))
        message.transforms = [messages.transform(header(0, "a"), "b", turn)]
        poses.add_tf(message)
        assert poses.pose("a", "b", 0) == pytest.approx(turn)


def test_a_grid_over_kilometres_stays_small() -> None:
    footprints = [
        ((-3001, -21), (-2999, -21), (-2999, -19)),
        ((2001, 4001), (2002, 4003), (2001, 4003)),
    ]
    grid = keep_out_grid(header(0, "map"), Layout(footprints))
    assert len(grid.data) <= 4e6
    assert all(keeps_out(grid, *corner) for ring in footprints for corner in ring)
    assert not keeps_out(grid, 0, 0)


def test_a_grid_covers_what_nav2_must_redraw() -> None:
    """Nav2 redraws as many of its costmap's cells as the mask has, from the costmap's corner."""
    site, crate = ((-100, -50, 0), (200, 50, 0)), ((150, 40), (151, 40), (151, 41))
    for footprints in ([crate], []):
        info = keep_out_grid(header(0, "map"), Layout(footprints, site, (7000, 2100))).info
        assert (info.width, info.height, info.resolution) == (7000, 2100, pytest.approx(0.05))
        assert xyz(info.origin.position)[:2] == pytest.approx([-100, -50], abs=0.11)


def test_a_margin_rounds_a_footprint() -> None:
    square = ((0, 0), (1, 0), (1, 1), (0, 1))
    grid = keep_out_grid(header(0, "map"), Layout([square], margin_m=0.5))
    assert all(keeps_out(grid, *at) for at in ((0.5, 0.5), (-0.499, 0.5), (1.35, 1.35), (1, 1.499)))
    assert not any(keeps_out(grid, *at) for at in ((-0.6, 0.5), (1.45, 1.45)))


def test_a_grid_follows_a_slanted_or_hollow_footprint() -> None:
    strip = ((0, 0), (8, 6), (7.7, 6.4), (-0.3, 0.4))
    hollow = ((10, 0), (13, 0), (13, 3), (12, 3), (12, 1), (11, 1), (11, 3), (10, 3))
    grid = keep_out_grid(header(0, "map"), Layout([strip, hollow]))
    for along in np.linspace(0.01, 9.99, 41):
        for across, is_kept_out in (
            (-0.08, False),
            (0.001, True),
            (0.25, True),
            (0.499, True),
            (0.58, False),
        ):
            x, y = 0.8 * along - 0.6 * across, 0.6 * along + 0.8 * across
            assert keeps_out(grid, x, y) == is_kept_out
    assert [keeps_out(grid, x, 2) for x in (10.5, 11.5, 12.5)] == [True, False, True]
    assert keeps_out(grid, 11.5, 0.5)


def test_messages_and_markers_have_the_footprint_and_the_reason() -> None:
    ring = ((500_000.01, 0.0), (500_008.0, 6.0), (500_007.0, 7.0))
    box = (500_000.01, 0.0, 1.0), (500_008.0, 7.0, 3.0)
    change = Change(1, "appeared", "lidar", *box, 0.5, 0, footprint=ring, routine=True)
    ended = messages.event_message(header(0, "map"), Event("ended", change, "merged"), False)
    assert (ended.kind, ended.reason) == (msg.Event.ENDED, msg.Event.MERGED)
    assert (ended.change.routine, ended.change.kind) == (True, msg.Change.APPEARED)
    assert [xyz(corner) for corner in ended.change.footprint] == [[x, y, 1] for x, y in ring]
    assert messages.event_message(header(0, "map"), Event("began", change), False).reason == ""

    _, body, _ = messages.markers("map", [MarkedChange(change, "new", 0, None)], {}).markers
    ends = np.add([xyz(end) for end in body.points], xyz(body.pose.position)).round(2)
    assert {tuple(end) for end in ends} == {(x, y, z) for x, y in ring for z in (1, 3)}
    assert (body.type, len(ends)) == (Marker.LINE_LIST, 2 * 9)
