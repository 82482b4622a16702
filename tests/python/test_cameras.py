"""CameraInfo in bags: images that colour scans, and depth images."""

import io
import struct
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray
from PIL import Image

from changedet import CalibratedImage, Error, Map
from changedet.bags import Bag, detect_in_bag
from recording import MOUNT, POINTS, Recording, pose, scans_of, turning
from samples import LIDAR, changes_in, needs_camera, scans

K, SIZE = np.array([[200.0, 0, 150], [0, 220, 110], [0, 0, 1]]), (240, 320)
OPTICAL = np.array([[0, 0, 1, 0.2], [-1, 0, 0, 0], [0, -1, 0, 0.5], [0, 0, 0, 1]])


def rig(kind: str = "mcap") -> Recording:
    bag = turning(kind)
    bag.tf(None, "base", "camera", OPTICAL)
    return bag


def dot_at(x: float, y: float, red: int = 255) -> NDArray[np.uint8]:
    pixels = np.zeros((*SIZE, 3), np.uint8)
    pixels[round(y) - 1 : round(y) + 2, round(x) - 1 : round(x) + 2, 0] = red
    return pixels


def ray_of_dot(image: CalibratedImage) -> list[float]:
    y, x = np.argwhere(image.image.any(axis=2)).mean(axis=0)
    return [(x - image.cx) / image.fx, (y - image.cy) / image.fy]


@pytest.mark.parametrize("kind", ["bag", "mcap"])
def test_a_scan_gets_the_image_nearest_in_time_at_that_images_pose(
    kind: str, tmp_path: Path
) -> None:
    bag = rig(kind)
    for time in (1.25, 1.75):
        bag.cloud(time, POINTS)
    for time, red in ((1.1, 1), (1.18, 2), (1.3, 3), (1.4, 4)):
        bag.image(time, dot_at(5, 5, red), "/front/image_raw")
    bag.camera_info("/front/camera_info", SIZE, K)
    path = bag.save(tmp_path / "bag")
    near, far = scans_of(path)
    [image] = near.images
    assert (image.image.max(), image.fx, image.fy, image.cx, image.cy) == (3, 200, 220, 150, 110)
    world_from_camera = pose(1.2, yaw=0.6) @ OPTICAL
    expected = np.linalg.inv(world_from_camera) @ pose(1, yaw=0.5) @ MOUNT
    assert np.asarray(image.camera_from_sensor) == pytest.approx(expected)
    assert not far.images
    assert not scans_of(path, colour_topics=[])[0].images


# Where OpenCV's projectPoints and fisheye.projectPoints put the ray (0.5, -0.3, 1).
@pytest.mark.parametrize(
    ("topic", "model", "d", "pixel"),
    [
        ("image_raw", "plumb_bob", [-0.3, 0.1, 0.01, -0.02, 0.05], (237.2, 52.3)),
        ("image_raw", "rational_polynomial", [0.4, 0.1, 0, 0, 0, 0.7, 0.2, 0.1], (240.7, 50.1)),
        ("image_raw", "equidistant", [-0.1, 0.05, 0, 0], (238.4, 51.7)),
        ("image_rect_color", "plumb_bob", [-0.3, 0.1, 0, 0, 0], (200, 77)),
    ],
)
def test_an_image_is_rectified_unless_it_has_been(
    topic: str, model: str, d: list[float], pixel: tuple[float, float], tmp_path: Path
) -> None:
    bag = rig()
    bag.cloud(1, POINTS)
    bag.image(1, dot_at(*pixel), f"/{topic}")
    bag.camera_info("/camera_info", SIZE, K, model, d)
    [scan] = scans_of(bag.save(tmp_path / "bag"))
    assert ray_of_dot(scan.images[0]) == pytest.approx([0.5, -0.3], abs=0.005)


def test_a_binned_window_of_the_sensor_keeps_its_rays(tmp_path: Path) -> None:
    bag = rig()
    bag.cloud(1, POINTS)
    bag.image(1, dot_at(100, 20))  # Its middle is the sensor's pixel (240.5, 50.5).
    roi = bag.camera_info("/camera_info", (600, 800), K).roi
    roi.x_offset, roi.y_offset, roi.width, roi.height = 40, 10, 640, 480
    [scan] = scans_of(bag.save(tmp_path / "bag"))
    assert ray_of_dot(scan.images[0]) == pytest.approx([90.5 / 200, -59.5 / 220])


@pytest.mark.parametrize(
    ("time", "k", "size", "cause"),
    [
        (1.5, K, SIZE, "within 0.1 s"),
        (1, 0 * K, SIZE, "not calibrated"),
        (1, K, (90, 320), "320x90"),
    ],
)
def test_a_camera_that_colours_nothing_says_why(
    time: float, k: NDArray[Any], size: tuple[int, int], cause: str, tmp_path: Path
) -> None:
    bag = rig()
    bag.cloud(1, POINTS)
    bag.image(time, dot_at(5, 5))
    bag.camera_info("/camera_info", size, k)
    with pytest.warns(UserWarning, match=f"/image coloured no scan: .*{cause}"):
        [scan] = scans_of(bag.save(tmp_path / "bag"))
    assert not scan.images


@needs_camera
def test_a_bags_images_give_its_lidar_changes_their_photos(tmp_path: Path) -> None:
    bag, red = Recording(), np.full((*SIZE, 3), (200, 0, 0), np.uint8)
    bag.tf(None, "lidar", "camera", OPTICAL)
    bag.camera_info("/camera_info", SIZE, K)
    for time, scan in enumerate(scans("after"), 1):
        bag.tf(time, "map", "lidar", np.asarray(scan.world_from_sensor))
        bag.cloud(time, scan.points)
        bag.image(time, red)
    result = tmp_path / "result"
    detect_in_bag(Map(LIDAR / "site.cdmap"), Bag(bag.save(tmp_path / "bag")), result)
    photos = [change["photo"] for change in changes_in(result) if "photo" in change]
    assert photos
    for photo in photos:
        pixels = np.asarray(Image.open(result / photo))
        assert np.median(pixels, axis=(0, 1)) == pytest.approx([200, 0, 0], abs=10)


def png_of(values: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    Image.fromarray(values.astype(np.uint16)).save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize("form", ["<u2", ">u2", "<f4", "16UC1", "32FC1"])
def test_a_depth_image_is_a_scan_in_its_optical_frame(form: str, tmp_path: Path) -> None:
    bag, metres = rig(), np.zeros(SIZE)
    metres[44, 250] = 2
    if form == "16UC1":
        data = bytes(12) + png_of(1000 * metres)
    else:
        data = struct.pack("<iff", 0, 10100, -1009) + png_of((metres > 0) * (10100 / 2 - 1009))
    if form.endswith("C1"):
        bag.compressed_image(
            1, f"{form}; compressedDepth png", data, "/depth/image/compressedDepth"
        )
    else:
        bag.depth_image(1, (metres * (1 if form == "<f4" else 1000)).astype(form))
    bag.image(1, dot_at(5, 5))
    for topic in ("/camera_info", "/depth/camera_info"):
        bag.camera_info(topic, SIZE, K)
    [scan] = scans_of(bag.save(tmp_path / "bag"))
    assert scan.points[44 * 320 + 250].tolist() == pytest.approx((1, -0.6, 2))
    assert np.isfinite(scan.points["z"]).sum() == 1
    assert np.asarray(scan.world_from_sensor) == pytest.approx(OPTICAL)
    assert len(scan.images) == 1


def test_a_depth_image_needs_its_camera_info(tmp_path: Path) -> None:
    bag = rig()
    bag.depth_image(1, np.ones(SIZE, np.float32))
    with pytest.raises(Error, match="the bag has no /depth/camera_info"):
        Bag(bag.save(tmp_path / "bag"))
