"""Maps and detects from ROS 2 bags, which it first records from the sample logs.

Usage: python bag.py changedet-demo/lidar
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from changedet.bags import Bag, detect_in_bag, map_bag

ROS = get_typestore(Stores.ROS2_JAZZY)


def new(name: str, *fields: Any) -> Any:
    return ROS.types[name.replace("/", "/msg/")](*fields)


def record(log: Path, path: Path) -> Path:
    """Stands in for `ros2 bag record /points /tf`."""
    fields = [
        new("sensor_msgs/PointField", name, 4 * i, 7, 1)
        for i, name in enumerate(["x", "y", "z", "intensity"])
    ]
    poses = np.loadtxt(log / "poses.txt").reshape(-1, 3, 4)
    with Writer(path, version=9, storage_plugin=StoragePlugin.MCAP) as bag:
        points = bag.add_connection("/points", "sensor_msgs/msg/PointCloud2", typestore=ROS)
        tf = bag.add_connection("/tf", "tf2_msgs/msg/TFMessage", typestore=ROS)
        for second, file in enumerate(sorted(log.glob("scans/*.bin"))):
            stamp, pose = new("builtin_interfaces/Time", second, 0), poses[second]
            data = np.fromfile(file, np.uint8)
            layout = 1, len(data) // 16, fields, False, 16, len(data), data, True
            cloud = new("sensor_msgs/PointCloud2", new("std_msgs/Header", stamp, "lidar"), *layout)

            w = np.sqrt(1 + np.trace(pose[:, :3])) / 2  # The sample route never turns round.
            xyz = (pose[[2, 0, 1], [1, 2, 0]] - pose[[1, 2, 0], [2, 0, 1]]) / (4 * w)
            position = new("geometry_msgs/Vector3", *pose[:, 3])
            link = new(
                "geometry_msgs/Transform", position, new("geometry_msgs/Quaternion", *xyz, w)
            )
            in_map = new("std_msgs/Header", stamp, "map")
            links = new(
                "tf2_msgs/TFMessage", [new("geometry_msgs/TransformStamped", in_map, "lidar", link)]
            )
            for topic, message in ((tf, links), (points, cloud)):
                bag.write(topic, second * 10**9, ROS.serialize_cdr(message, topic.msgtype))
    return path


with tempfile.TemporaryDirectory() as folder:
    before, after = (
        record(Path(sys.argv[1], name), Path(folder, name)) for name in ("before", "after")
    )

    site = map_bag(Bag(before), "example-bag.cdmap", "overwrite")
    found = detect_in_bag(site, Bag(after), "example-bag")
    print(len(found.changes), "changes; see example-bag/report.html")

sys.exit(0 if found.changes and set(found.frames) == {"ok"} else "nothing was found")
