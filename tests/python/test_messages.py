"""Each kind of sensor message gives the points, times or pixels that went into it."""

import ctypes
import io
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray
from PIL import Image

from changedet import Error, Photo, Scan
from changedet._borrow import Borrower
from changedet.bags import Bag, Gap, pixels_of
from recording import MOUNT, scans_of, turning

XYZ = [(axis, "<f4") for axis in "xyz"]
SWEEP_S = np.array([0, 0.025, 0.1])
UNIX_S = 1.7e9
ROWS, COLUMNS = np.mgrid[:12, :16]
RAMPS = np.dstack([40 + 8 * COLUMNS, 60 + 6 * ROWS, 200 - 4 * COLUMNS - 2 * ROWS]).astype(np.uint8)


def point_times(scan: Scan) -> NDArray[Any]:
    """As the library reads them through the C ABI."""
    borrower = Borrower()
    points, timing = borrower.points(scan.points), borrower.timing
    kind = np.dtype({1: "f4", 4: "u4", 5: "f8"}[timing.point_time_type])
    start = points.data + timing.point_time_offset
    raw = [ctypes.string_at(start + i * points.stride, kind.itemsize) for i in range(points.count)]
    return np.frombuffer(b"".join(raw), kind).astype(float)


@pytest.mark.parametrize("frame", ["lidar", "base"])
@pytest.mark.parametrize(
    ("fields", "times"),
    [
        pytest.param([("ring", "<u2"), ("time", "<f4")], SWEEP_S - 0.1, id="Velodyne"),
        pytest.param([("ring", "<u2"), ("t", "<u4")], SWEEP_S * 1e9, id="Ouster"),
        pytest.param(
            [("ring", "<u2"), ("timestamp", "<f8")], UNIX_S + SWEEP_S, id="Hesai-RoboSense"
        ),
        pytest.param([("tag", "u1"), ("timestamp", "<f8")], (UNIX_S + SWEEP_S) * 1e9, id="Livox"),
    ],
)
def test_each_makers_point_times_reach_the_library(
    fields: list[tuple[str, str]], times: NDArray[Any], frame: str, tmp_path: Path
) -> None:
    points = np.ones(3, [*XYZ, ("intensity", "<f4"), *fields])
    points[fields[-1][0]] = times
    bag = turning()
    bag.cloud(1.25, points, frame)
    [scan] = scans_of(bag.save(tmp_path / "bag"), sensor_frame="lidar")
    read = point_times(scan)
    assert (read - read[0]) / (read[2] - read[0]) == pytest.approx([0, 0.25, 1], abs=1e-4)
    assert scan.time_s == 1.25


@pytest.mark.parametrize("kind", ["bag", "db3"])
@pytest.mark.parametrize("frame", ["l", "livox", "livox_frame"])  # CDR pads after the name.
def test_livox_custom_messages(kind: str, frame: str, tmp_path: Path) -> None:
    rows: list[tuple[float, ...]] = [(0, 1.5, 2, 3, 40), (5000, -4, 5.25, 6, 255)]
    bag = turning(kind)
    bag.tf(None, "base", frame, MOUNT)
    bag.livox(1.5, rows, frame)
    bag.livox(2, [], frame)
    with pytest.warns(UserWarning, match="the scan is empty"):
        [scan] = scans_of(bag.save(tmp_path / "bag"))
    assert scan.points.tolist() == rows
    assert (scan.time_s, point_times(scan).tolist()) == (1.5, [0, 5000])


def test_a_laser_scan_keeps_a_point_for_each_beam(tmp_path: Path) -> None:
    bag = turning()
    bag.laser_scan(1, [2, 3, 4, 30, 0, np.inf, np.nan], [7, 8, 9, 0, 0, 0, 0])
    bag.laser_scan(2, [2], [])
    full, bare = scans_of(bag.save(tmp_path / "bag"))
    expected = np.array([[0, -2, 0, 7, 0], [3, 0, 0, 8, 0.01], [0, 4, 0, 9, 0.02]])
    assert np.array(full.points[:3].tolist()) == pytest.approx(expected, abs=1e-6)
    assert np.isnan(full.points["x"]).tolist() == [False] * 3 + [True] * 4
    assert bare.points.dtype.names == ("x", "y", "z", "time")


def image(encoding: str, *planes: NDArray[Any], padding: int = 0) -> Any:
    """Of the size of RAMPS. A plane's padding goes with its width."""
    rows = [np.ascontiguousarray(plane).view(np.uint8).reshape(len(plane), -1) for plane in planes]
    rows = [np.pad(r, [(0, 0), (0, padding * r.shape[1] // rows[0].shape[1])]) for r in rows]
    data, big = b"".join(r.tobytes() for r in rows), planes[0].dtype.byteorder == ">"
    size = {"height": 12, "width": 16, "step": rows[0].shape[1]}
    return SimpleNamespace(encoding=encoding, is_bigendian=big, data=data, **size)


def rgb_of(message: Any) -> NDArray[Any]:
    pixels, order = pixels_of(message)
    return (pixels if order == "rgb" else pixels[..., ::-1]).astype(float)


def mosaic(pattern: str) -> NDArray[Any]:
    channels = np.tile(np.reshape(["rgb".index(colour) for colour in pattern], (2, 2)), (6, 8))
    return np.asarray(RAMPS[ROWS, COLUMNS, channels])


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_bayer_ramps_are_exact_within_the_border(pattern: str) -> None:
    narrow = rgb_of(image(f"bayer_{pattern}8", mosaic(pattern), padding=3))
    wide = rgb_of(image(f"bayer_{pattern}16", (mosaic(pattern) * 256.0).astype(">u2")))
    assert np.array_equal(narrow[1:-1, 1:-1], RAMPS[1:-1, 1:-1])
    assert narrow == pytest.approx(RAMPS, abs=8)
    assert np.array_equal(wide, narrow * 256)


@pytest.mark.parametrize("padding", [0, 4])
def test_yuv_colour_bars(padding: int) -> None:
    # Red, green, blue and white in BT.601's video levels, in blocks of two by two.
    bars = np.array([[81, 90, 240], [145, 54, 34], [41, 240, 110], [235, 128, 128]], np.uint8)
    which = (ROWS // 2 + COLUMNS // 2) % 4
    y, u, v = np.moveaxis(bars[which], 2, 0)
    u_then_v = np.where(COLUMNS % 2, v, u)
    forms = {
        "uyvy": [np.dstack([u_then_v, y])],
        "yuv422": [np.dstack([u_then_v, y])],
        "yuyv": [np.dstack([y, u_then_v])],
        "yuv422_yuy2": [np.dstack([y, u_then_v])],
        "nv12": [y, np.dstack([u, v])[::2, ::2]],
        "nv21": [y, np.dstack([v, u])[::2, ::2]],
        "nv24": [y, np.dstack([u, v])],
    }
    expected = np.vstack([np.eye(3), np.ones(3)])[which] * 255
    for encoding, planes in forms.items():
        found = rgb_of(image(encoding, *planes, padding=padding))
        assert found == pytest.approx(expected, abs=2), encoding


@pytest.mark.parametrize("encoding", ["rgb8", "bayer_rggb16", "yuyv", "nv12", "32FC1"])
def test_an_image_that_is_short_or_unknown_is_an_error(encoding: str) -> None:
    with pytest.raises(Error, match=r"does not fit its header|not one of"):
        pixels_of(image(encoding, RAMPS[..., 0]))


def encoded(pixels: NDArray[Any], kind: str = "PNG") -> bytes:
    file = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(pixels)).save(file, kind, quality=98, subsampling=0)
    return file.getvalue()


def test_compressed_images() -> None:
    def read(form: str, pixels: NDArray[Any], kind: str = "PNG") -> NDArray[Any]:
        return rgb_of(SimpleNamespace(format=form, data=encoded(pixels, kind)))

    deep = RAMPS[..., 0].astype(np.uint16) * 200
    assert read("jpeg", RAMPS, "JPEG") == pytest.approx(RAMPS, abs=4)
    assert np.array_equal(read("rgb8; png compressed bgr8", RAMPS), RAMPS)
    assert np.array_equal(read("rgb8; png compressed rgb8", RAMPS[..., ::-1]), RAMPS)
    assert np.array_equal(read("mono16; png compressed ", deep)[..., 0], deep)
    assert read("bayer_gbrg8; png compressed ", mosaic("gbrg")) == pytest.approx(RAMPS, abs=8)
    with pytest.raises(Error, match="depths"):
        read("16UC1; compressedDepth png", deep)


def test_a_damaged_image_costs_only_its_frame(tmp_path: Path) -> None:
    bag, sound = turning(), encoded(RAMPS, "JPEG")
    bag.tf(None, "base", "camera", MOUNT)
    for time, data in ((1, sound[:-30]), (1.5, b""), (2, sound)):
        bag.compressed_image(time, "jpeg", data)
    cut, empty, whole = Bag(bag.save(tmp_path / "bag")).frames_and_gaps()
    assert isinstance(cut, Gap)
    assert isinstance(empty, Gap)
    assert isinstance(whole[1], Photo)
    assert (whole[1].image.shape, whole[1].time_s) == (RAMPS.shape, 2)
