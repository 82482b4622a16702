"""The node. Its executor only receives, so that it can count what the worker has no time for."""

import signal
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

import rclpy
from changedet_msgs.srv import Accept
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import Odometry
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from rclpy.qos_overriding_options import QoSOverridingOptions
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import CompressedImage, Image, LaserScan, PointCloud2
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from changedet import Error
from changedet.ros import Placement, Poses, frame_of, place, refuse_world_frame

from .diagnostics import Sensor, diagnose_patrol
from .inbox import Inbox
from .outputs import Outputs, latched
from .settings import read_settings
from .work import Work


class ChangeDetection:
    def __init__(self, node: Node) -> None:
        self._node, self._settings = node, read_settings(node)
        self._work = Work(self._settings, Outputs(node, self._settings))
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._crashed: Future[None] | None = None
        self._faults: set[str] = set()
        self._poses = Poses(live=True)
        self._sensors: list[Sensor] = []
        self._subscribe_to_poses()
        self._subscribe_to_sensors()
        self._serve()
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        steady = Clock(clock_type=ClockType.STEADY_TIME)  # It also runs when /clock has stopped.
        node.create_timer(self._settings.status_period_s, self._tick, clock=steady)

    def close(self) -> str:
        self._worker.shutdown(cancel_futures=True)
        return self._work.close()

    def _subscribe_to_poses(self) -> None:
        def subscribe(kind: Any, topic: str, add: Callable[[Any], None], qos: Any) -> None:
            def receive(message: Any) -> None:
                add(message)
                self._release()

            self._node.create_subscription(kind, topic, receive, qos)

        subscribe(TFMessage, "/tf", self._poses.add_tf, 100)
        subscribe(TFMessage, "/tf_static", partial(self._poses.add_tf, static=True), latched(100))
        if topic := self._settings.odometry_topic:
            self._poses.follow_odometry()
            qos = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
            subscribe(Odometry, topic, self._poses.add_odometry, qos)

    def _subscribe_to_sensors(self) -> None:
        lidars = dict.fromkeys(self._settings.cloud_topics.split(), PointCloud2)
        lidars |= dict.fromkeys(self._settings.laser_scan_topics.split(), LaserScan)
        for number, (topic, kind) in enumerate(lidars.items()):
            self._add_sensor(kind, topic, number)
        if topic := self._settings.image_topic:
            self._add_sensor(
                CompressedImage if topic.endswith("/compressed") else Image, topic, None
            )

    def _add_sensor(self, kind: Any, topic: str, lidar: int | None) -> None:
        placer = self._place_photo if lidar is None else self._place_scan
        inbox = Inbox(placer, self._settings.pose_timeout_s, self._settings.max_delay_s)

        def receive(message: Any) -> None:
            inbox.put(message)
            self._release()

        overrides = QoSOverridingOptions.with_default_policies()
        self._node.create_subscription(
            kind, topic, receive, qos_profile_sensor_data, qos_overriding_options=overrides
        )
        self._sensors.append(Sensor(self._node.resolve_topic_name(topic), lidar, inbox))

    def _place_scan(self, cloud: Any) -> Placement:
        if not self._settings.sensor_frame:
            refuse_world_frame(self._poses, frame_of(cloud))
        return place(cloud, self._poses, self._settings.world_frame, self._settings.sensor_frame)

    def _place_photo(self, image: Any) -> Placement | None:
        world = self._settings.world_frame
        return place(image, self._poses, world) if world else None

    def _release(self) -> None:
        for sensor in self._sensors:
            for _ in range(sensor.inbox.release()):
                self._start(partial(self._work.handle_next, sensor))

    def _start(self, job: Callable[[], None]) -> None:
        def note_crash(done: Future[None]) -> None:
            if not done.cancelled() and done.exception():
                self._crashed = done

        self._worker.submit(job).add_done_callback(note_crash)

    def _tick(self) -> None:
        if self._crashed:
            self._crashed.result()  # Raises it here, where it ends the node.
        self._release()
        self._start(self._work.refresh)
        name = self._node.get_name()
        report = DiagnosticArray(status=[sensor.diagnose(name) for sensor in self._sensors])
        report.status.append(diagnose_patrol(name, self._work.progress))
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._diagnostics.publish(report)
        faults = {f"{s.name}: {s.message}" for s in report.status if s.level != DiagnosticStatus.OK}
        for fault in sorted(faults - self._faults):
            self._node.get_logger().warning(fault)
        self._faults = faults

    def _serve(self) -> None:
        services: dict[str, tuple[Any, Callable[[Any], str]]] = {
            "~/accept": (Accept, lambda request: self._work.accept(request.id, request.either)),
            "~/save_map": (Trigger, lambda _: self._work.save_map()),
            "~/save_report": (Trigger, lambda _: self._work.save_report()),
        }
        group = MutuallyExclusiveCallbackGroup()  # So that messages come in while one waits.
        for name, (kind, job) in services.items():
            self._node.create_service(kind, name, self._on_worker(job), callback_group=group)

    def _on_worker(self, job: Callable[[Any], str]) -> Callable[[Any, Any], Any]:
        async def answer(request: Any, response: Any) -> Any:
            done = rclpy.Future(executor=self._node.executor)
            done.add_done_callback(lambda _: None)  # Wakes the executor.
            self._worker.submit(job, request).add_done_callback(done.set_result)
            try:
                response.message, response.success = (await done).result().strip(), True
            except Error as error:
                response.message = str(error)
            self._node.get_logger().info(response.message)
            return response

        return answer


def _spin_until_signalled(node: Node) -> None:
    """rclpy's own handler would end the context in the middle of a callback."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not signals:
        executor.spin_once(timeout_sec=0.2)


def main() -> int:
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = Node("changedet", automatically_declare_parameters_from_overrides=True)
    try:
        detection = ChangeDetection(node)
        try:
            _spin_until_signalled(node)
        finally:
            if text := detection.close().strip():
                node.get_logger().info(text)
    except Error as error:
        node.get_logger().fatal(str(error))
        return 2
    finally:
        node.destroy_node()
        rclpy.shutdown()
    return 0
