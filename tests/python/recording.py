"""Writes small bags of each kind."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

_ROS1, _ROS2 = get_typestore(Stores.ROS1_NOETIC), get_typestore(Stores.ROS2_JAZZY)
_ROS1.register(
    get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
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

    def tf(self, time: float | None, parent: str, child: str, matrix: NDArray[Any]) -> None:
        """Without a time, it is static."""
        link = self._rigid("geometry_msgs/Transform", "geometry_msgs/Vector3", matrix)
        header = self._header(time or 0, parent)
        stamped = self._new("geometry_msgs/TransformStamped", header, child, link)
        topic = "/tf_static" if time is None else "/tf"
        self._messages.append((topic, self._new("tf2_msgs/TFMessage", [stamped])))

    def odometry(self, time: float, matrix: NDArray[Any], topic: str = "/odom") -> None:
        zero, covariance = self._new("geometry_msgs/Vector3", 0, 0, 0), np.zeros(36)
        rigid = self._rigid("geometry_msgs/Pose", "geometry_msgs/Point", matrix)
        still = self._new("geometry_msgs/Twist", zero, zero)
        where = self._new("geometry_msgs/PoseWithCovariance", rigid, covariance)
        speed = self._new("geometry_msgs/TwistWithCovariance", still, covariance)
        message = self._new("nav_msgs/Odometry", self._header(time, "odom"), "base", where, speed)
        self._messages.append((topic, message))

    def cloud(
        self, time: float, points: NDArray[Any], frame: str = "lidar", topic: str = "/points"
    ) -> Any:
        """With a stride of 19 bytes."""
        data = np.zeros((len(points), 19), np.uint8)
        data[:, 1:17] = points.astype("<f4").view(np.uint8)
        names = enumerate(["x", "y", "z", "intensity"])
        fields = [self._new("sensor_msgs/PointField", name, 1 + 4 * i, 7, 1) for i, name in names]
        layout = 1, len(points), fields, False, 19, data.size, data.ravel(), False
        message = self._new("sensor_msgs/PointCloud2", self._header(time, frame), *layout)
        self._messages.append((topic, message))
        return message

    def image(self, time: float, rgb: NDArray[np.uint8]) -> None:
        """As bgr8, with padded rows."""
        height, width, _ = rgb.shape
        rows = np.pad(rgb[..., ::-1].reshape(height, -1), [(0, 0), (0, 5)])
        layout = height, width, "bgr8", 0, rows.shape[1], rows.ravel()
        message = self._new("sensor_msgs/Image", self._header(time, "camera"), *layout)
        self._messages.append(("/image", message))

    def save(self, stem: Path) -> Path:
        """Returns the file that holds the messages."""
        writer: Any
        if self._kind == "bag":
            path = stem.with_suffix(".bag")
            writer, serialize = rosbag1.Writer(path), self._types.serialize_ros1
        else:
            path = stem / f"{stem.name}.{self._kind}"
            plugin = rosbag2.StoragePlugin["MCAP" if self._kind == "mcap" else "SQLITE3"]
            writer = rosbag2.Writer(stem, version=9, storage_plugin=plugin)
            serialize = self._types.serialize_cdr
        with writer:
            types = {topic: message.__msgtype__ for topic, message in self._messages}
            connections = {
                t: writer.add_connection(t, types[t], typestore=self._types) for t in types
            }
            for order, (topic, message) in enumerate(self._messages):
                writer.write(connections[topic], order + 1, serialize(message, types[topic]))
        return path
