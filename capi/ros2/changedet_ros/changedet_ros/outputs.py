"""The topics on which a patrol is published."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from changedet_msgs.msg import Changes, Event, FrameStatus
from nav_msgs.msg import OccupancyGrid
from numpy.typing import NDArray
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

import changedet
from changedet import Photo, PhotoResult, Scan, ScanResult

from . import messages
from .diagnostics import Sensor
from .keep_out import Layout, keep_out_grid
from .patrol import Patrol
from .settings import Settings


def latched(depth: int) -> Any:
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Outputs:
    def __init__(self, node: Node, settings: Settings) -> None:
        self._settings, self._clock = settings, node.get_clock()
        self._changes = node.create_publisher(Changes, "~/changes", latched(1))
        self._markers = node.create_publisher(MarkerArray, "~/markers", latched(1))
        self._keep_out = node.create_publisher(OccupancyGrid, "~/keep_out", latched(1))
        self._events = node.create_publisher(Event, "~/events", 1000)  # ~/changes has the present.
        self._frames = node.create_publisher(FrameStatus, "~/frames", 100)
        self._points = node.create_publisher(PointCloud2, "~/points", qos_profile_sensor_data)
        self._mask = node.create_publisher(Image, "~/mask", qos_profile_sensor_data)
        self._tf = node.create_publisher(TFMessage, "/tf", 100)
        self._world_from_map: NDArray[np.float64] = np.eye(4)
        self._cameras: dict[int, NDArray[Any]] = {}
        self._drawn: Layout | None = None
        self.costmap_cells = 0, 0
        """The width and height of Nav2's map, once it has come."""

    def publish_status(self, header: Any, sensor: Sensor) -> None:
        status = FrameStatus(
            header=header,
            topic=sensor.subscription.topic,
            status=sensor.last.status,
            reason=sensor.last.reason,
            milliseconds=float(sensor.last.milliseconds),
            dropped=sensor.inbox.dropped,
            missed=sensor.subscription.missed,
        )
        self._frames.publish(status)

    def publish_frame(
        self, patrol: Patrol, header: Any, frame: Scan | Photo, result: ScanResult | PhotoResult
    ) -> None:
        if isinstance(frame, Scan) and isinstance(result, ScanResult):
            self._publish_scan(patrol, header, frame, result)
        elif isinstance(frame, Photo) and isinstance(result, PhotoResult):
            self._publish_photo(header, frame, result)
        if self._settings.world_frame:
            in_world = Header(stamp=header.stamp, frame_id=self._settings.world_frame)
            link = messages.transform(in_world, self._settings.map_frame, self._world_from_map)
            self._tf.publish(TFMessage(transforms=[link]))

    def publish_events(
        self, patrol: Patrol, header: Any, events: Sequence[changedet.Event]
    ) -> None:
        for event in events:
            in_map = Header(stamp=header.stamp, frame_id=self._settings.map_frame)
            confirmed = patrol.is_confirmed(event.change.id)
            self._events.publish(messages.event_message(in_map, event, confirmed))

    def publish_changes(self, patrol: Patrol, compared: float) -> int:
        """Returns how many are open."""
        marks = patrol.open_changes()
        header = Header(stamp=self._clock.now().to_msg(), frame_id=self._settings.map_frame)
        changes = [
            messages.change_message(
                m.change, m.mark != "new" or patrol.is_confirmed(m.change.id), m.mark
            )
            for m in marks
        ]
        self._changes.publish(Changes(header=header, changes=changes, compared=compared))
        ids = {marked.change.id for marked in marks}
        self._cameras = {id_: at for id_, at in self._cameras.items() if id_ in ids}
        self._markers.publish(messages.markers(header.frame_id, marks, self._cameras))
        footprints = [marked.change.footprint for marked in marks if marked.change.footprint]
        layout = Layout(
            footprints, patrol.bounds, self.costmap_cells, self._settings.keep_out_margin_m
        )
        if layout != self._drawn:
            self._keep_out.publish(keep_out_grid(header, layout))
            self._drawn = layout
        return len(marks)

    def _publish_scan(self, patrol: Patrol, header: Any, scan: Scan, result: ScanResult) -> None:
        if result.status != "ok":  # An empty cloud would read as "nothing has changed".
            return
        sensor_from_map = np.linalg.inv(result.map_from_sensor)
        self._world_from_map = np.asarray(scan.world_from_sensor) @ sensor_from_map
        if not self._points.get_subscription_count():
            return
        ids, shown = result.labels["change"], np.flatnonzero(result.changed)
        shown = shown[~np.isin(ids[shown], [id_ % 2**16 for id_ in patrol.accepted])]
        at = Header(stamp=header.stamp, frame_id=self._settings.sensor_frame or header.frame_id)
        self._points.publish(messages.cloud(at, scan.points.take(shown), ids[shown]))

    def _publish_photo(self, header: Any, photo: Photo, result: PhotoResult) -> None:
        if result.status != "ok":
            return
        self._mask.publish(messages.grey_image(header, result.mask))
        if photo.world_from_camera is not None:
            map_from_camera = np.linalg.inv(self._world_from_map) @ np.asarray(
                photo.world_from_camera
            )
            for change in result.changes:
                self._cameras.setdefault(change.id, map_from_camera[:3, 3])
