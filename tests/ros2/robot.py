"""The other end of the node's topics and services."""

import os
import re
import signal
import subprocess
import time
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import rclpy
from ament_index_python import get_package_prefix, get_package_share_path
from builtin_interfaces.msg import Time
from changedet_msgs.msg import Changes, Event, FrameStatus
from changedet_msgs.srv import Accept
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from numpy.typing import NDArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image, PointCloud2, PointField
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

SHARE = get_package_share_path("changedet_ros")
LATCHED = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
OUTPUTS = {
    "/changedet/changes": (Changes, LATCHED),
    "/changedet/events": (Event, 1000),
    "/changedet/frames": (FrameStatus, 1000),
    "/changedet/keep_out": (OccupancyGrid, LATCHED),
    "/changedet/markers": (MarkerArray, LATCHED),
    "/changedet/mask": (Image, qos_profile_sensor_data),
    "/changedet/points": (PointCloud2, qos_profile_sensor_data),
    "/diagnostics": (DiagnosticArray, 1000),
    "/tf": (TFMessage, 1000),
}
_PATIENCE_S = 120  # Only a failure waits this long.


def command_line(arguments: dict[str, str], parameters: dict[str, object]) -> list[str]:
    """A substitute for `ros2 launch`, which has no wheel. `parameters` override the rest."""
    launch = ElementTree.parse(SHARE / "launch/changedet.launch.xml").getroot()
    values = {arg.attrib["name"]: arg.get("default", "") for arg in launch.iter("arg")} | arguments

    def resolved(text: str) -> str:
        text = re.sub(r"\$\(var (\w+)\)", lambda match: values[match[1]], text)
        return text.replace("$(find-pkg-share changedet_ros)", str(SHARE))

    node = launch.findall("node")[0]
    package, name = node.attrib["pkg"], node.attrib["exec"]
    words = [f"{get_package_prefix(package)}/lib/{package}/{name}", "--ros-args"]
    for child in node:
        given = {key: resolved(text) for key, text in child.attrib.items()}
        if child.tag == "remap":
            words += ["-r", f"{given['from']}:={given['to']}"]
        elif "from" in given:
            words += ["--params-file", given["from"]]
        else:
            words += ["-p", f"{given['name']}:={given['value']}"]
    return words + [word for key, v in parameters.items() for word in ("-p", f"{key}:={v!r}")]


def header(seconds: float, frame: str) -> Any:
    return Header(stamp=Time(sec=int(seconds), nanosec=round(seconds % 1 * 1e9)), frame_id=frame)


def _put(position: Any, rotation: Any, pose: NDArray[Any]) -> None:
    """For a pose that turns about z alone."""
    position.x, position.y, position.z = pose[:3, 3].tolist()
    half_yaw = np.arctan2(pose[1, 0], pose[0, 0]) / 2
    rotation.z, rotation.w = float(np.sin(half_yaw)), float(np.cos(half_yaw))


def tf(seconds: float, parent: str, child: str, pose: NDArray[Any]) -> Any:
    link = TransformStamped(header=header(seconds, parent), child_frame_id=child)
    _put(link.transform.translation, link.transform.rotation, pose)
    return TFMessage(transforms=[link])


def odometry(seconds: float, pose: NDArray[Any]) -> Any:
    message = Odometry(header=header(seconds, "map"), child_frame_id="base")
    _put(message.pose.pose.position, message.pose.pose.orientation, pose)
    return message


def cloud(seconds: float, xyz: NDArray[Any], frame: str = "lidar", point_step: int = 12) -> Any:
    fields = [PointField(name=n, offset=4 * i, datatype=7, count=1) for i, n in enumerate("xyz")]
    data = array("B", np.pad(xyz.astype("<f4"), [(0, 0), (0, point_step // 4 - 3)]).tobytes())
    layout = {"height": 1, "width": len(xyz), "point_step": point_step, "row_step": len(data)}
    return PointCloud2(header=header(seconds, frame), fields=fields, data=data, **layout)


def image(seconds: float, grey: NDArray[np.uint8]) -> Any:
    layout = {"height": grey.shape[0], "width": grey.shape[1], "step": grey.shape[1]}
    data = array("B", grey.tobytes())
    return Image(header=header(seconds, "camera"), encoding="mono8", data=data, **layout)


def depth_image(seconds: float, metres: NDArray[Any]) -> Any:
    message = image(seconds, np.asarray(metres, "<f4").view(np.uint8))
    message.encoding, message.width = "32FC1", metres.shape[1]
    return message


def camera_info(height: int, width: int, focal: float) -> Any:
    k = [focal, 0.0, (width - 1) / 2, 0.0, focal, (height - 1) / 2, 0.0, 0.0, 1.0]
    return CameraInfo(header=header(0, "camera"), height=height, width=width, k=k)


class Robot:
    """It waits for what the node says, never for a time, so a busy machine only slows it."""

    def __init__(self, domain: int, log: Path) -> None:
        self._domain, self.log = domain, log
        self._context = rclpy.Context()
        rclpy.init(context=self._context, domain_id=domain)
        self._node = rclpy.create_node("robot", context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self._node)
        self._process: subprocess.Popen[bytes] | None = None
        self._publishers: dict[str, Any] = {}
        self.heard: dict[str, list[Any]] = defaultdict(list)
        for topic, (kind, qos) in OUTPUTS.items():
            self.listen(topic, kind, qos, self.heard[topic.rpartition("/")[2]])
        services = {"accept": Accept, "save_map": Trigger, "save_report": Trigger}
        self._clients = {
            name: self._node.create_client(kind, f"/changedet/{name}")
            for name, kind in services.items()
        }

    def listen(self, topic: str, kind: Any, qos: Any, heard: list[Any]) -> None:
        self._node.create_subscription(kind, topic, lambda message: heard.append(message), qos)

    def launch(self, arguments: dict[str, str], **parameters: object) -> None:
        usual = {"status_period_s": 0.05, "pose_timeout_s": _PATIENCE_S, "options.threads": 1}
        parameters = usual | parameters
        with self.log.open("w") as log:
            self._process = subprocess.Popen(
                command_line(arguments, parameters),
                env=os.environ | {"ROS_DOMAIN_ID": str(self._domain)},
                stdout=log,
                stderr=log,
            )
        self.until(lambda: self.heard["diagnostics"])
        self.until(lambda: all(client.service_is_ready() for client in self._clients.values()))

    @property
    def pid(self) -> int:
        assert self._process
        return self._process.pid

    @contextmanager
    def node_stopped(self) -> Iterator[None]:
        os.kill(self.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(self.pid, signal.SIGCONT)

    def offered(self, topic: str) -> Any:
        return self._node.get_publishers_info_by_topic(topic)[0].qos_profile

    def asked(self, topic: str) -> Any:
        return self._node.get_subscriptions_info_by_topic(topic)[0].qos_profile

    def interrupt(self) -> int:
        assert self._process
        self._process.send_signal(signal.SIGINT)
        return self._process.wait(_PATIENCE_S)

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
        self._node.destroy_node()
        rclpy.shutdown(context=self._context)

    def until(self, done: Callable[[], object], attempt: Callable[[], None] = lambda: None) -> None:
        """Best-effort messages may be lost, so `attempt` is repeated now and then."""
        start = next_attempt = time.monotonic()
        while not done():
            assert self._process
            assert self._process.poll() is None, self.log.read_text()
            assert time.monotonic() - start < _PATIENCE_S, self.log.read_text()
            if time.monotonic() >= next_attempt:
                attempt()
                next_attempt = time.monotonic() + 2
            self._executor.spin_once(timeout_sec=0.05)

    def spin_until(self, monotonic_s: float) -> None:
        """For a benchmark's pace. A test waits with `until`."""
        while (left_s := monotonic_s - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left_s)

    def publish(self, topic: str, message: Any, qos: Any = qos_profile_sensor_data) -> None:
        """The first message on a topic sets its QoS."""
        if topic not in self._publishers:
            qos = LATCHED if topic.startswith("/tf") else qos
            publisher = self._publishers[topic] = self._node.create_publisher(
                type(message), topic, qos
            )
            self.until(lambda: publisher.get_subscription_count() > (topic in OUTPUTS))
        self._publishers[topic].publish(message)

    def status(self, name: str) -> dict[str, Any]:
        """The last diagnostics of a sensor's topic, or of the "patrol"."""
        [found] = [
            s for s in self.heard["diagnostics"][-1].status if s.name == f"changedet: {name}"
        ]
        values = {v.key: int(v.value) if v.value.isdigit() else v.value for v in found.values}
        return {"level": found.level, "message": found.message, **values}

    def deliver(self, topic: str, message: Any) -> None:
        before = self.status(topic)["received"]
        self.until(
            lambda: self.status(topic)["received"] > before, lambda: self.publish(topic, message)
        )

    def settle(self, topic: str, attempt: Callable[[], None] = lambda: None) -> dict[str, Any]:
        """Waits until all that has come on a topic is handled or dropped."""

        def done() -> bool:
            counts = self.status(topic)
            return bool(counts["handled"] + counts["dropped"] == counts["received"])

        self.until(done, attempt)
        return self.status(topic)

    def sense(self, topic: str, message: Any, *pose: Any) -> dict[str, Any]:
        """Sends a frame and only then its pose, as a topic and a message, if it has one."""
        self.deliver(topic, message)
        return self.settle(topic, lambda: self.publish(*pose) if pose else None)

    def call(self, service: str, **request: object) -> Any:
        client = self._clients[service]
        answer = client.call_async(client.srv_type.Request(**request))
        self.until(answer.done)
        return answer.result()
