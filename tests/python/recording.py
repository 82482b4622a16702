"""Writes small bags of each kind."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from changedet import Scan
from changedet.bags import Bag

_ROS1, _ROS2 = get_typestore(Stores.ROS1_NOETIC), get_typestore(Stores.ROS2_JAZZY)
_DEFINITIONS = {
    "tf2_msgs/msg/TFMessage": "geometry_msgs/TransformStamped[] transforms",
    "livox_ros_driver2/msg/CustomPoint": "uint32 offset_time\nfloat32 x\nfloat32 y\nfloat32 z\n"
    "uint8 reflectivity\nuint8 tag\nuint8 line",
    "livox_ros_driver2/msg/CustomMsg": "std_msgs/Header header\nuint64 timebase\nuint32 point_num\n"
    "uint8 lidar_id\nuint8[3] rsvd\nCustomPoint[] points",
}
for _name, _text in _DEFINITIONS.items():
    for _store in (_ROS1, _ROS2):
        _store.register(get_types_from_msg(_text, _name))
_FIELD_TYPES = ["|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<f4", "<f8"]
_UNALIGNED = np.dtype(
    {
        "names": [*"xyz", "intensity"],
        "formats": ["<f4"] * 4,
        "offsets": [1, 5, 9, 13],
        "itemsize": 19,
    }
)


def pose(x: float = 0, y: float = 0, z: float = 0, yaw: float = 0) -> NDArray[np.float64]:
    cos, sin = np.cos(yaw), np.sin(yaw)
    return np.array([[cos, -sin, 0, x], [sin, cos, 0, y], [0, 0, 1, z], [0, 0, 0, 1]])


def _quaternion(matrix: NDArray[Any]) -> NDArray[Any]:
    """For turns of less than half a circle."""
    r = matrix[:3, :3]
    unscaled = np.array([r[2, 1] - r[1, 2], r[0, 2] - r[2, 0], r[1, 0] - r[0, 1], 1 + np.trace(r)])
    return np.asarray(unscaled / np.linalg.norm(unscaled))


class Recording:
    """`kind` is bag, db3 or mcap. Times are in seconds."""

    def __init__(self, kind: str = "mcap") -> None:
        self._kind = kind
        self._types = _ROS1 if kind == "bag" else _ROS2
        self._messages: list[tuple[str, Any]] = []

    def _new(self, name: str, *fields: Any) -> Any:
        return self._types.types[name.replace("/", "/msg/")](*fields)

    def _header(self, time: float, frame: str) -> Any:
        stamp = self._new("builtin_interfaces/Time", *divmod(round(time * 1e9), 10**9))
        sequence = [0] if self._kind == "bag" else []
        return self._new("std_msgs/Header", *sequence, stamp, frame)

    def _rigid(self, name: str, vector: str, matrix: NDArray[Any]) -> Any:
        rotation = self._new("geometry_msgs/Quaternion", *_quaternion(matrix))
        return self._new(name, self._new(vector, *matrix[:3, 3]), rotation)

    def add(self, topic: str, name: str, time: float, frame: str, *fields: Any) -> Any:
        """Any message that begins with a header."""
        self._messages.append((topic, self._new(name, self._header(time, frame), *fields)))
        return self._messages[-1][1]

    def tf(
        self, time: float | None, parent: str, child: str, matrix: NDArray[Any], topic: str = "/tf"
    ) -> None:
        """Without a time, it is static."""
        link = self._rigid("geometry_msgs/Transform", "geometry_msgs/Vector3", matrix)
        header = self._header(time or 0, parent)
        stamped = self._new("geometry_msgs/TransformStamped", header, child, link)
        topic += "_static" if time is None else ""
        self._messages.append((topic, self._new("tf2_msgs/TFMessage", [stamped])))

    def odometry(
        self, time: float, matrix: NDArray[Any], topic: str = "/odom", child: str = "base"
    ) -> None:
        zero, covariance = self._new("geometry_msgs/Vector3", 0, 0, 0), np.zeros(36)
        rigid = self._rigid("geometry_msgs/Pose", "geometry_msgs/Point", matrix)
        still = self._new("geometry_msgs/Twist", zero, zero)
        where = self._new("geometry_msgs/PoseWithCovariance", rigid, covariance)
        speed = self._new("geometry_msgs/TwistWithCovariance", still, covariance)
        self.add(topic, "nav_msgs/Odometry", time, "odom", child, where, speed)

    def cloud(
        self, time: float, points: NDArray[Any], frame: str = "lidar", topic: str = "/points"
    ) -> Any:
        """A structured array as it lies. Rows of four floats get a stride of 19 bytes."""
        if points.dtype.names is None:
            padded = np.pad(points.astype("<f4").view(np.uint8), [(0, 0), (1, 2)])
            points = padded.ravel().view(_UNALIGNED)
        fields = [
            self._new("sensor_msgs/PointField", name, at, _FIELD_TYPES.index(kind.str) + 1, 1)
            for name, (kind, at, *_) in (points.dtype.fields or {}).items()
        ]
        data = np.frombuffer(points.tobytes(), np.uint8)
        layout = 1, len(points), fields, False, points.itemsize, data.size, data, False
        return self.add(topic, "sensor_msgs/PointCloud2", time, frame, *layout)

    def livox(self, time: float, rows: list[tuple[float, ...]], frame: str = "lidar") -> None:
        points = [self._new("livox_ros_driver2/CustomPoint", *row, 0, 0) for row in rows]
        fields = round(time * 1e9), len(points), 0, np.zeros(3, np.uint8), points
        self.add("/livox", "livox_ros_driver2/CustomMsg", time, frame, *fields)

    def laser_scan(self, time: float, ranges: list[float], intensities: list[float]) -> None:
        """A beam each quarter turn from -90 degrees and each 0.01 s, from 0.1 to 30 m."""
        angles = -np.pi / 2, (len(ranges) - 2) * np.pi / 2, np.pi / 2
        beams = np.array(ranges, np.float32), np.array(intensities, np.float32)
        self.add(
            "/scan", "sensor_msgs/LaserScan", time, "lidar", *angles, 0.01, 0.1, 0.1, 30, *beams
        )

    def image(self, time: float, rgb: NDArray[np.uint8], topic: str = "/image") -> None:
        """As bgr8, with padded rows."""
        height, width, _ = rgb.shape
        rows = np.pad(rgb[..., ::-1].reshape(height, -1), [(0, 0), (0, 5)])
        layout = height, width, "bgr8", 0, rows.shape[1], rows.ravel()
        self.add(topic, "sensor_msgs/Image", time, "camera", *layout)

    def depth_image(self, time: float, depths: NDArray[Any], topic: str = "/depth/image") -> None:
        encoding = "32FC1" if depths.dtype.kind == "f" else "16UC1"
        data = np.frombuffer(depths.tobytes(), np.uint8)
        layout = *depths.shape, encoding, depths.dtype.byteorder == ">", depths.strides[0], data
        self.add(topic, "sensor_msgs/Image", time, "camera", *layout)

    def camera_info(
        self,
        topic: str,
        size: tuple[int, int],
        k: NDArray[Any],
        model: str = "",
        d: Sequence[float] = (),
    ) -> Any:
        """`size` is the height and the width. P has half of K's focal lengths."""
        p = np.c_[k * [[0.5, 1, 1], [1, 0.5, 1], [1, 1, 1]], np.zeros(3)]
        matrices = np.array(d, float), k.ravel(), np.eye(3).ravel(), p.ravel()
        whole = self._new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        fields = *size, model, *matrices, 0, 0, whole
        return self.add(topic, "sensor_msgs/CameraInfo", 0, "camera", *fields)

    def compressed_image(
        self, time: float, form: str, data: bytes, topic: str = "/image/compressed"
    ) -> None:
        fields = form, np.frombuffer(data, np.uint8)
        self.add(topic, "sensor_msgs/CompressedImage", time, "camera", *fields)

    def serialized(self) -> list[tuple[str, str, bytes]]:
        """Each message's topic, type and bytes."""
        ros1 = self._kind == "bag"
        serialize: Any = self._types.serialize_ros1 if ros1 else self._types.serialize_cdr
        return [(t, m.__msgtype__, bytes(serialize(m, m.__msgtype__))) for t, m in self._messages]

    def save(self, stem: Path, odd_topics: Mapping[str, str] = {}, compress: str = "") -> Path:
        """Returns the file. Each odd topic has its type, and a definition that cannot be parsed."""
        writer: Any
        if self._kind == "bag":
            path = stem.with_suffix(".bag")
            writer, digest = rosbag1.Writer(path), {"md5sum": "0" * 32}
        else:
            path = stem / f"{stem.name}.{self._kind}"
            plugin = rosbag2.StoragePlugin["MCAP" if self._kind == "mcap" else "SQLITE3"]
            writer = rosbag2.Writer(stem, version=9, storage_plugin=plugin)
            if compress:
                writer.set_compression(
                    rosbag2.CompressionMode[compress], rosbag2.CompressionFormat.ZSTD
                )
            digest = {"rihs01": "RIHS01_" + "0" * 64}
        with writer:
            for topic, name in odd_topics.items():
                writer.write(writer.add_connection(topic, name, msgdef="{?", **digest), 1, b"?")
            connections = {}
            for order, (topic, name, data) in enumerate(self.serialized(), 1):
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, name, typestore=self._types)
                writer.write(connections[topic], order, data)
        return path


POINTS = np.array([[1, 2, 3, 0.5], [4, 5, 6, 0.25]], np.float32)
MOUNT = pose(0.5, 0, 1, yaw=0.3)


def turning(kind: str = "mcap") -> Recording:
    """From time 1 to 2 the base goes 4 m and turns by 2 radians."""
    bag = Recording(kind)
    bag.tf(None, "base", "/lidar", MOUNT)
    bag.tf(2, "odom", "base", pose(4, yaw=2))
    bag.tf(1, "odom", "base", pose())
    return bag


def scans_of(path: Path, **choices: Any) -> list[Scan]:
    return [frame.data for frame in Bag(path, **choices) if isinstance(frame.data, Scan)]
