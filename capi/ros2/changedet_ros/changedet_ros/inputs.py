"""The topics that the node reads: poses, sensors and their calibration."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, LaserScan, PointCloud2
from tf2_msgs.msg import TFMessage

from changedet.ros import (
    Camera,
    Placement,
    Poses,
    frame_of,
    info_topic_of,
    place,
    refuse_world_frame,
    with_views,
)

from .diagnostics import Sensor
from .inbox import Inbox
from .outputs import latched
from .settings import Settings
from .subscription import Subscription


def _image_type(topic: str) -> Any:
    return CompressedImage if topic.endswith(("/compressed", "/compressedDepth")) else Image


class Inputs:
    """`resolve` remaps a topic. `release` follows each message that may make a frame ready."""

    def __init__(
        self,
        node: Node,
        resolve: Callable[[str], str],
        settings: Settings,
        release: Callable[[], None],
    ) -> None:
        self._node, self._settings, self._release = node, settings, release
        self._resolve = resolve
        self._poses = Poses(live=True)
        self._subscriptions: list[Subscription] = []
        self.sensors: list[Sensor] = []
        self.colour_cameras: list[Camera] = []
        """Those of `colour_topics`. That of `image_topic` also colours, if it is calibrated."""
        self._colouring: list[Camera] = []
        self._subscribe_to_poses()
        self._subscribe_to_lidars()
        self._subscribe_to_cameras()

    def follow_publishers(self) -> None:
        for subscription in self._subscriptions:
            subscription.follow_publishers()

    def _subscribe_to_poses(self) -> None:
        def subscribe(kind: Any, topic: str, add: Callable[[Any], None], qos: Any) -> None:
            def receive(message: Any) -> None:
                add(message)
                self._release()

            self._node.create_subscription(kind, self._resolve(topic), receive, qos)

        subscribe(TFMessage, "/tf", self._poses.add_tf, 100)
        subscribe(TFMessage, "/tf_static", partial(self._poses.add_tf, static=True), latched(100))
        if topic := self._settings.odometry_topic:
            self._poses.follow_odometry()
            qos = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
            subscribe(Odometry, topic, self._poses.add_odometry, qos)

    def _subscribe_to_lidars(self) -> None:
        lidars = dict.fromkeys(self._settings.cloud_topics.split(), PointCloud2)
        lidars |= dict.fromkeys(self._settings.laser_scan_topics.split(), LaserScan)
        for topic, kind in lidars.items():
            self._add_sensor(kind, topic, len(self.sensors), self._place_scan)
        for topic in dict.fromkeys(self._settings.depth_topics.split()):
            camera = self._calibrated(topic)
            placer = partial(self._place_depths, camera)
            self._add_sensor(_image_type(camera.topic), topic, len(self.sensors), placer)

    def _subscribe_to_cameras(self) -> None:
        watched, has_lidar = self._settings.image_topic, bool(self.sensors)
        colours = dict.fromkeys(self._settings.colour_topics.split())
        for topic in colours | dict.fromkeys([watched] if watched else []):
            camera = self._calibrated(topic)
            kind = _image_type(camera.topic)
            if topic in colours:
                self.colour_cameras.append(camera)
            if has_lidar:
                self._colouring.append(camera)
            if topic == watched:
                keep = camera.add_image if has_lidar else None
                self._add_sensor(kind, topic, None, self._place_photo, keep)
            else:
                self._subscribe(kind, topic, camera.add_image)

    def _subscribe(
        self, kind: Any, topic: str, receive: Callable[[Any], None], latch: bool = False
    ) -> Subscription:
        self._subscriptions.append(
            Subscription(self._node, kind, self._resolve(topic), receive, latch)
        )
        return self._subscriptions[-1]

    def _calibrated(self, topic: str) -> Camera:
        camera = Camera(self._resolve(topic))
        self._subscribe(CameraInfo, info_topic_of(camera.topic), camera.add_info, latch=True)
        return camera

    def _add_sensor(
        self,
        kind: Any,
        topic: str,
        lidar: int | None,
        placer: Callable[[Any], Placement | None],
        keep: Callable[[Any], None] | None = None,
    ) -> None:
        inbox = Inbox(placer, self._settings.pose_timeout_s, self._settings.max_delay_s)

        def receive(message: Any) -> None:
            if keep:
                keep(message)
            inbox.put(message)
            self._release()

        self.sensors.append(Sensor(self._subscribe(kind, topic, receive), lidar, inbox))

    def _place_scan(self, cloud: Any) -> Placement:
        world, sensor = self._settings.world_frame, self._settings.sensor_frame
        if not sensor:
            refuse_world_frame(self._poses, frame_of(cloud))
        placement = place(cloud, self._poses, world, sensor)
        return with_views(placement, cloud, self._colouring, self._poses, world)

    def _place_depths(self, camera: Camera, image: Any) -> Placement:
        return self._place_scan(image)._replace(depth=camera.calibration())

    def _place_photo(self, image: Any) -> Placement | None:
        world = self._settings.world_frame
        return place(image, self._poses, world) if world else None
