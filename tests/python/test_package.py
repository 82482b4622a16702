import ctypes
import gc
import json
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import changedet
from changedet import (
    CalibratedImage,
    Detector,
    Error,
    Map,
    Mapper,
    Photo,
    Recorder,
    Scan,
    Status,
    _abi,
)
from changedet._borrow import Borrower
from samples import BUILD, EXAMPLES, LIDAR, changes_in, labels_in, needs_camera, pattern, scans


@pytest.fixture
def site(tmp_path: Path) -> Map:
    return Map(shutil.copy(LIDAR / "site.cdmap", tmp_path))


def patrol(site: Map) -> Detector:
    detector = Detector(site)
    for scan in scans("after"):
        detector.detect(scan)
    return detector


def test_python_gives_the_commands_result_folder(tmp_path: Path) -> None:
    mapper = Mapper(tmp_path / "map")
    for scan in scans("before"):
        mapper.add(scan)
    site = mapper.finish()
    detector, recorder = Detector(site, threads=1), Recorder(tmp_path / "out", site, "states", True)
    results = []
    for index, scan in enumerate(scans("after")):
        results.append(detector.detect(scan))
        recorder.add(f"{index:06d}", scan, results[-1])
    recorder.finish(detector)
    assert changes_in(tmp_path / "out") == changes_in(LIDAR / "result")
    assert labels_in(tmp_path / "out") == labels_in(LIDAR / "result")
    assert {"cloud.ply", "keepout.pgm"} <= {file.name for file in (tmp_path / "out").iterdir()}

    change = detector.changes()[0]
    site.accept_recorded(tmp_path / "out", [change.id])
    assert site.info().accepted[0].change == change

    # The arrays are the library's own memory, and outlive their results and their detector.
    labels = [result.labels for result in results]
    del results, detector
    gc.collect()
    assert not any(array.flags.owndata for array in labels)
    assert [array.tobytes() for array in labels] == labels_in(LIDAR / "result")


def test_c_gives_the_commands_changes(tmp_path: Path) -> None:
    printed = subprocess.check_output([BUILD / "bin/example_c", LIDAR], cwd=tmp_path, text=True)
    by_id = sorted(changes_in(LIDAR / "result"), key=lambda change: change["id"])
    for line, change in zip(printed.splitlines(), by_id, strict=True):
        assert line.split()[:2] == [str(change["id"]), change["kind"]]
        corners = [float(number) for number in re.findall(r"-?\d+\.\d+", line)]
        assert corners == pytest.approx(change["min"] + change["max"], abs=0.0011)


@pytest.mark.parametrize("example", ["lidar.py", "bag.py"])
def test_example(example: str, tmp_path: Path) -> None:
    subprocess.run([sys.executable, "-B", EXAMPLES / example, LIDAR], cwd=tmp_path, check=True)


def test_every_layout_gives_one_answer_and_float32_is_not_copied(site: Map) -> None:
    scan = scans("after")[5]
    points = scan.points
    names = ["intensity", "X", "Y", "Z"]
    layout: Any = {"names": names, "formats": ["f4"] * 4, "offsets": [1, 7, 11, 15], "itemsize": 26}
    records = np.zeros(len(points), layout)
    records["X"], records["Y"], records["Z"], records["intensity"] = points.T
    in_place = [points, np.hstack([points, points])[:, :4], records]
    converted = [points.astype("f8"), points.astype(">f4"), np.asfortranarray(points)]

    for cloud in in_place:
        assert 0 <= Borrower().points(cloud).data - cloud.ctypes.data <= 1
    answers = [Detector(site).detect(replace(scan, points=p)) for p in in_place + converted]
    assert answers[0].status == "ok"
    assert all(np.array_equal(answer.labels, answers[0].labels) for answer in answers)


def test_the_living_map(site: Map, tmp_path: Path) -> None:
    detector = patrol(site)
    first, second, *rest = detector.changes()
    [accepted] = site.accept([detector.patch(first.id)])
    site.ignore(np.subtract(second.min, 0.5).tolist(), np.add(second.max, 0.5).tolist(), "quai é")
    merged = Map.merge([site.path], tmp_path / "merged")
    assert len(patrol(merged).changes()) == len(rest)
    site.undo(accepted)
    info = site.info()
    assert (info.accepted, info.ignored[0].name, info.camera_model) == ([], "quai é", None)
    assert info.bytes == site.path.stat().st_size


def test_a_later_patrol_keeps_ids_and_times(site: Map, tmp_path: Path) -> None:
    def drive(name: str, start_s: float, since: Path | None) -> tuple[Detector, changedet.Summary]:
        detector, recorder = Detector(site, since), Recorder(tmp_path / name, site, geojson=True)
        recorder.skip("early", Scan(np.empty((0, 3)), [], time_s=start_s - 1), reason="no pose")
        for index, scan in enumerate(scans("after")):
            timed = replace(scan, time_s=start_s + index)
            recorder.add(str(index), timed, detector.detect(timed))
        return detector, recorder.finish(detector)

    first, summary = drive("first", 1000, None)
    assert (summary.frames - summary.compared, "1 scan: no pose" in summary.text) == (1, True)
    frames = json.loads((tmp_path / "first/changes.json").read_text())["frames"]
    assert [frame["time"] for frame in frames[:3]] == [999, 1000, 1001]

    second, _ = drive("second", 2000, tmp_path / "first")
    assert sorted((marked.change.id, marked.mark) for marked in second.marks()) == [
        (change.id, "still_there") for change in first.changes()
    ]
    edits = site.ignore_geojson(tmp_path / "second/changes.geojson")
    assert edits == list(range(1, len(first.changes()) + 1))
    site.accept_recorded(tmp_path / "first", [first.changes()[0].id], either=True)
    assert (site.info().accepted[0].either, site.info().ignored[0].polygons) == (True, 1)


def test_a_history_passes_as_bytes_and_learns_what_is_routine(site: Map) -> None:
    def drive(log: str, since: bytes | None, **options: int) -> Detector:
        detector = Detector(site, since, **options)
        for scan in scans(log):
            detector.detect(scan)
        return detector

    first = drive("after", None)
    assert not any(change.routine for change in first.changes())
    history = first.history()
    assert {marked.mark for marked in drive("after", history).marks()} == {"still_there"}
    for log in ("before", "after", "before"):
        history = drive(log, history).history()
    assert any(change.routine for change in drive("after", history).changes())
    assert not any(c.routine for c in drive("after", history, routine_patrols=0).changes())
    with pytest.raises(changedet.Error, match="damaged"):
        Detector(site, history[:-1])


def test_what_came_and_went_is_a_passer_with_events_and_times(site: Map) -> None:
    first = scans("before")[0]
    x, y = first.points[:, 0], first.points[:, 1]
    # A board stands 3 m to the left, and stops every ray that would have crossed it.
    reach = 3 / np.maximum(y, 1e-3)
    crossing = first.points[:, :3] * reach[:, None]
    stopped = (y > 3) & (np.abs(x * reach) < 0.5) & (crossing[:, 2] < 0)
    boarded = first.points.copy()
    boarded[stopped, :3] = crossing[stopped]

    detector, events = Detector(site), []
    assert detector.map_from_drive() is None
    for index, points in enumerate([boarded] * 4 + [first.points] * 200):
        events += detector.detect(replace(first, points=points, time_s=100.0 + index)).events
        if any(event.kind == "ended" and event.change.id == 1 for event in events):
            break
    [passer] = detector.passers()
    kinds = [event.kind for event in events if event.change.id == passer.change.id]
    assert kinds == ["began", "confirmed", "ended"]
    reasons = [event.reason for event in events if event.change.id == passer.change.id]
    assert reasons == [None, None, "left"]
    assert passer.change.id not in [change.id for change in detector.changes()]
    assert passer.change.last_seen == changedet.Sighting(3, 103)
    pose = np.asarray(first.world_from_sensor)
    assert passer.path[0][:2] == pytest.approx((pose @ [0, 3, -1, 1])[:2], abs=0.3)
    for change in (passer.change, events[0].change):
        assert np.mean(change.footprint, axis=0) == pytest.approx(passer.path[0][:2], abs=0.5)
    assert (detector.drain_passers(), detector.passers()) == ([passer], [])
    assert detector.map_from_drive() == pytest.approx(np.eye(4), abs=0.05)
    assert 0 < detector.coverage().compared <= 1
    result = detector.detect(first)
    assert result.fit.inliers > 0.5 > result.fit.conflict
    assert result.moved_m == 0
    assert (np.linalg.eigvalsh(result.fit.information) > 0).all()


def test_a_later_cloud_of_doubles_is_placed_at_utm(tmp_path: Path) -> None:
    def cloud(drive: str) -> Any:
        poses = [np.asarray(scan.world_from_sensor) for scan in scans(drive)]
        clouds = [scan.points[::3, :3] for scan in scans(drive)]
        parts = [c @ pose[:, :3].T + pose[:, 3] for c, pose in zip(clouds, poses, strict=True)]
        return np.vstack(parts) + np.array([500_000, 5_400_000, 0])

    survey = Scan(cloud("before"), np.eye(4), merged=True)
    mapper = Mapper(tmp_path / "map")
    mapper.add(survey)
    detector = Detector(mapper.finish())
    assert mapper.summary().text.startswith("Map: ")
    result = detector.detect(survey)
    assert (result.status, detector.changes()) == ("ok", [])
    spot = np.array([500_015, 5_400_000, 0, 1])
    assert result.map_from_sensor @ spot == pytest.approx(spot, abs=0.05, rel=0)


def test_point_times_are_read_in_place_or_keep_their_precision() -> None:
    records = np.zeros(3, [("x", "f4"), ("y", "f4"), ("z", "f4"), ("t", "u4")])
    borrower = Borrower()
    assert borrower.points(records).data == records.ctypes.data
    assert (borrower.timing.point_time_type, borrower.timing.point_time_offset) == (4, 12)

    records = np.zeros(3, [("x", "f8"), ("y", "f8"), ("z", "f8"), ("timestamp", "f8")])
    records["timestamp"] = 1.7e9 + np.arange(3) / 20
    view = borrower.points(records)
    last = view.data + 2 * view.stride + borrower.timing.point_time_offset
    assert ctypes.c_double.from_address(last).value == records["timestamp"][2]


def test_a_cloud_of_doubles_keeps_its_precision_at_utm(tmp_path: Path) -> None:
    corner = np.array([500_000.05, 5_400_000.05, 100.05])
    line = corner + np.outer(np.arange(50), [0.2, 0.2, 0])
    mapper = Mapper(tmp_path / "map")
    mapper.add_cloud(line.repeat(5, axis=0))
    mapped = mapper.finish().points((corner - 1).tolist(), (corner + 20).tolist())
    assert np.sort(mapped, axis=0) == pytest.approx(line, abs=0.02, rel=0)


def test_images_reach_the_library_in_place_or_converted() -> None:
    image = pattern(1)
    cropped = Borrower().image(image[5:, 7:], "bgr")
    assert (cropped.data, cropped.stride, cropped.format) == (image[5:, 7:].ctypes.data, 960, 2)
    for view in (image[..., ::-1], image[::-1], image[..., 0], image[..., :1].astype(">u2")):
        borrower = Borrower()
        raw = borrower.image(view, "rgb")
        native = view.astype(view.dtype.newbyteorder("="))
        assert ctypes.string_at(raw.data, raw.height * raw.stride) == native.tobytes()


def test_images_colour_a_scan(tmp_path: Path) -> None:
    ahead = [[0, -1, 0, 0], [0, 0, -1, 0], [1, 0, 0, 0]]
    sizes = []
    for images in ([], [CalibratedImage(pattern(1), 160, 160, 160, 120, ahead)]):
        mapper = Mapper(tmp_path / "map", "overwrite")
        for scan in scans("before")[:4]:
            mapper.add(replace(scan, images=images))
        sizes.append(mapper.finish().info().bytes)
    assert sizes[1] > sizes[0]


@needs_camera
def test_the_camera(tmp_path: Path) -> None:
    mapper = Mapper(tmp_path / "map")
    mapper.add(Photo(pattern(1), np.eye(4)))
    site = mapper.finish()
    today = pattern(1)
    today[100:180, 60:140] = pattern(2)[:80, :80]
    result = Detector(site).detect(Photo(today[..., ::-1], np.eye(4), "bgr"))
    assert (result.status, result.place) == ("ok", 0)
    assert result.mask[100:180, 60:140].astype(bool).mean() > 0.5
    assert not result.mask[:, 200:].any()
    assert 50 < result.features["x"][0] < 150
    assert result.changes[0].sensor == "camera"
    site.ignore_in_picture(0, (40, 80), (160, 200))
    assert site.info().ignored[0].place == 0
    assert not Detector(site).detect(Photo(today, np.eye(4))).changes
    site.forget_visit(0, 0)
    assert site.info().visits == 0


@needs_camera
def test_a_camera_confirms_by_the_time_that_it_could_see(tmp_path: Path) -> None:
    mapper = Mapper(tmp_path / "map")
    mapper.add(Photo(pattern(1), np.eye(4)))
    detector = Detector(mapper.finish(), confirm_after_s=3)
    today = pattern(1)
    today[100:180, 60:140] = pattern(2)[:80, :80]
    images = [today] * 2 + [np.zeros_like(today)] * 5 + [today] * 2 + [pattern(1)] * 5
    events = [
        (second, event.kind, event.reason, event.change.footprint)
        for second, image in enumerate(images)
        for event in detector.detect(Photo(image, np.eye(4), time_s=second)).events
    ]
    assert events == [(0, "began", None, ()), (8, "confirmed", None, ()), (13, "ended", "left", ())]


@needs_camera
def test_a_picture_is_rgb(tmp_path: Path) -> None:
    reddish = pattern(1) // np.array([1, 2, 4], np.uint8)
    mapper = Mapper(tmp_path / "map")
    mapper.add(Photo(reddish))
    picture = mapper.finish().picture(0)
    assert picture is not None
    assert picture.mean(axis=(0, 1)) == pytest.approx(reddish.mean(axis=(0, 1)), abs=8)


@pytest.mark.parametrize("merged", [False, True])
def test_an_empty_scan_is_lost_and_is_left_out_of_a_map(
    site: Map, tmp_path: Path, merged: bool
) -> None:
    empty = Scan(np.empty((0, 3)), np.eye(4), merged=merged)
    detector, recorder = Detector(site), Recorder(tmp_path / "out", site)
    result = detector.detect(empty)
    assert (result.status, len(result.labels), result.changes) == ("lost", 0, [])
    recorder.add("empty", empty, result)
    summary = recorder.finish(detector)
    assert (summary.frames, summary.compared) == (1, 0)

    mapper = Mapper(tmp_path / "map")
    mapper.add(empty)
    with pytest.raises(Error, match="no points or photos"):
        mapper.finish()


def test_a_file_in_the_way_of_the_geojson_is_met_at_once(site: Map, tmp_path: Path) -> None:
    (tmp_path / "changes.geojson").write_text("mine")
    with pytest.raises(Error) as caught:
        Recorder(tmp_path, site, crs="EPSG:32633")
    assert caught.value.status == Status.ALREADY_EXISTS
    Recorder(tmp_path, site).close()  # The refused one has given up the folder.


def test_failures_are_exceptions_with_a_status(site: Map) -> None:
    scan = scans("after")[0]
    detector = Detector(site)
    calls: dict[str, Callable[[], object]] = {
        "unknown option": lambda: Detector(site, speed=1),
        "not rigid": lambda: detector.detect(Scan(scan.points, np.diag([2, 1, 1, 1]))),
        "4x4 or 3x4": lambda: detector.detect(Scan(scan.points, np.eye(3))),
        "columns x, y, z": lambda: detector.detect(Scan(scan.points.T, np.eye(4))),
        "uint8 or uint16": lambda: detector.detect(Photo(np.zeros((9, 9)))),
        "cannot be": lambda: site.undo(2**64 + 1),
        "null character": lambda: Map(f"{site.path}\0"),
    }
    for words, call in calls.items():
        with pytest.raises(Error, match=words) as caught:
            call()
        assert caught.value.status == Status.INVALID_ARGUMENT
    with pytest.raises(Error, match="already exists") as caught:
        Mapper(site.path)
    assert caught.value.status == Status.ALREADY_EXISTS
    assert detector.detect(scan).status == "ok"
    detector.close()
    with pytest.raises(Error, match="closed"):
        detector.changes()
    assert changedet.__version__ in subprocess.check_output(
        [BUILD / "bin/changedet", "--version"], text=True
    )


def test_a_call_lets_other_threads_run(tmp_path: Path) -> None:
    """A second mapper waits for the first one's lock, which only another thread can release."""
    first = Mapper(tmp_path / "map")
    threading.Timer(0.05, first.close).start()
    Mapper(tmp_path / "map").close()


def test_the_structs_match_the_header() -> None:
    claims = ["#include <changedet.h>"]
    for name, struct in vars(_abi).items():
        if hasattr(struct, "_fields_"):
            c_name = "changedet" + re.sub("([A-Z])", r"_\1", name).lower()
            claims.append(f'_Static_assert(sizeof({c_name}) == {ctypes.sizeof(struct)}, "");')
            for field, _ in struct._fields_:
                offset = getattr(struct, field).offset
                claims.append(f'_Static_assert(offsetof({c_name}, {field}) == {offset}, "");')
    assert len(claims) > 50
    compiler = ["cc", "-fsyntax-only", "-xc", f"-I{EXAMPLES.parent / 'capi'}", "-"]
    subprocess.run(compiler, input="\n".join(claims), text=True, check=True)
