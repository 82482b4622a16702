"""The node. One thread receives, so that it can count what the worker has no time for; another
answers the services.

rclpy rebuilds a node's wait set for each message. So the subscriptions have a bare node of their
own, without the services and publishers that would be in every set.
"""

import ctypes
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

import rclpy
from changedet_msgs.srv import Accept
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import OccupancyGrid
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from changedet import Error

from .diagnostics import diagnose_camera, diagnose_patrol
from .inputs import Inputs
from .outputs import Outputs, latched
from .settings import read_settings
from .work import Work


def _receiver_for(node: Node) -> Node:
    overrides = list(node.get_parameters_by_prefix("qos_overrides").values())
    return Node(
        f"{node.get_name()}_inputs",
        namespace=node.get_namespace(),
        use_global_arguments=False,
        enable_rosout=False,
        start_parameter_services=False,
        parameter_overrides=[*overrides, Parameter("start_type_description_service", value=False)],
        automatically_declare_parameters_from_overrides=True,
    )


class ChangeDetection:
    def __init__(self, node: Node) -> None:
        self._node, self._settings = node, read_settings(node)
        self.receiver = _receiver_for(node)
        self._work = Work(self._settings, Outputs(node, self._settings))
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._crashed: Future[None] | None = None
        self._faults: set[str] = set()
        self._inputs = Inputs(self.receiver, node.resolve_topic_name, self._settings, self._release)
        if topic := self._settings.nav_map_topic:
            node.create_subscription(OccupancyGrid, topic, self._follow_costmap, latched(1))
        self._serve()
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        steady = Clock(clock_type=ClockType.STEADY_TIME)  # It also runs when /clock has stopped.
        self.receiver.create_timer(self._settings.status_period_s, self._tick, clock=steady)

    def close(self) -> str:
        self._worker.shutdown(cancel_futures=True)
        self.receiver.destroy_node()
        return self._work.close()

    def _follow_costmap(self, grid: Any) -> None:
        self._start(partial(self._work.follow_costmap, grid.info.width, grid.info.height))

    def _release(self) -> None:
        for sensor in self._inputs.sensors:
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
        self._inputs.follow_publishers()
        self._release()
        self._start(self._work.refresh)
        name = self._node.get_name()
        report = DiagnosticArray(status=[sensor.diagnose(name) for sensor in self._inputs.sensors])
        report.status.extend(diagnose_camera(name, each) for each in self._inputs.colour_cameras)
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
        for name, (kind, job) in services.items():
            self._node.create_service(kind, name, self._on_worker(job))

    def _on_worker(self, job: Callable[[Any], str]) -> Callable[[Any, Any], Any]:
        def answer(request: Any, response: Any) -> Any:
            done = self._worker.submit(job, request)
            try:
                response.message, response.success = done.result().strip(), True
            except Error as error:
                response.message = str(error)
            self._node.get_logger().info(response.message)
            return response

        return answer


def _spin(node: Node, stop: threading.Event) -> None:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    # A timeout would make a timer for each wait.
    node.create_timer(0.5, lambda: None, clock=Clock(clock_type=ClockType.STEADY_TIME))
    try:
        while not stop.is_set():
            executor.spin_once()
    finally:
        stop.set()


def _spin_until_signalled(node: Node, receiver: Node) -> None:
    """rclpy's own handler would end the context in the middle of a callback."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with ThreadPoolExecutor(max_workers=1) as thread:
        serving = thread.submit(_spin, node, stop)
        _spin(receiver, stop)
        serving.result()


def _keep_freed_memory() -> None:
    """By default glibc returns each cloud's buffers, and the next one faults them in again."""
    trim_threshold, mmap_threshold = -1, -3
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(mmap_threshold, 32 << 20)
    mallopt(trim_threshold, 128 << 20)


def main() -> int:
    _keep_freed_memory()
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = Node("changedet", automatically_declare_parameters_from_overrides=True)
    try:
        detection = ChangeDetection(node)
        try:
            _spin_until_signalled(node, detection.receiver)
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
