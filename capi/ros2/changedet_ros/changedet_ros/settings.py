"""The node's parameters, which config/changedet.yaml explains."""

from dataclasses import dataclass, field, fields
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.node import Node

from changedet import Error

_OF_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides.")


@dataclass(frozen=True)
class Settings:
    map: str = ""
    mode: str = "detect"
    cloud_topics: str = "points"
    laser_scan_topics: str = ""
    depth_topics: str = ""
    colour_topics: str = ""
    image_topic: str = ""
    odometry_topic: str = ""
    world_frame: str = "map"
    sensor_frame: str = ""
    map_frame: str = "changedet_map"
    reports: str = ""
    since: str = ""
    nav_map_topic: str = "map"
    keep_out_margin_m: float = 0.0
    pose_timeout_s: float = 1.0
    max_delay_s: float = 1.0
    status_period_s: float = 1.0
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        lidars = len(f"{self.cloud_topics} {self.laser_scan_topics} {self.depth_topics}".split())
        rules = {
            "set `map` to the map's file": self.map,
            "`mode` is detect, map or extend": self.mode in ("detect", "map", "extend"),
            "name a lidar's or a camera's topic": lidars or self.image_topic,
            "a lidar needs a `world_frame`": self.world_frame or not lidars,
            "`sensor_frame` goes with exactly one lidar": lidars == 1 or not self.sensor_frame,
            "`map_frame` must be a new frame": self.map_frame not in ("", self.world_frame),
            "a timeout or delay is 0 or more": self.pose_timeout_s >= 0 and self.max_delay_s >= 0,
            "`colour_topics` needs a lidar to colour": lidars or not self.colour_topics,
            "`keep_out_margin_m` is 0 to 10": 0 <= self.keep_out_margin_m <= 10,
            "`status_period_s` is above 0": self.status_period_s > 0,
        }
        for rule, kept in rules.items():
            if not kept:
                raise Error(rule)


def read_settings(node: Node) -> Settings:
    """From a node that declares whatever it was given, since the library knows the options."""
    defaults = {each.name: each.default for each in fields(Settings) if each.name != "options"}
    for name in node.get_parameters_by_prefix(""):
        if name not in defaults and not name.startswith((*_OF_ROS, "options.")):
            raise Error(f"there is no parameter `{name}`")
    values = {name: _read(node, name, default) for name, default in defaults.items()}
    options = {key: each.value for key, each in node.get_parameters_by_prefix("options").items()}
    node.add_on_set_parameters_callback(_refuse_changes)
    return Settings(**values, options=options)


def _read(node: Node, name: str, default: Any) -> Any:
    if not node.has_parameter(name):
        node.declare_parameter(name, default)
    value = node.get_parameter(name).value
    if name.endswith("_topics") and isinstance(value, list):
        return " ".join(map(str, value))
    if isinstance(default, float) and type(value) is int:
        return float(value)
    if type(value) is not type(default):
        raise Error(f"`{name}` is {'text' if isinstance(default, str) else 'a number'}: {value}")
    return value


def _refuse_changes(parameters: list[Any]) -> Any:
    allowed = all(parameter.name.startswith(_OF_ROS) for parameter in parameters)
    return SetParametersResult(successful=allowed, reason="" if allowed else "is read at the start")
