"""Which of a bag's topics to read."""

import re
from collections.abc import Sequence

from ..errors import Error, Status
from ..ros import info_topic_of
from ..ros.depth import is_depth
from .livox import is_livox
from .storage import TF_TYPES, Storage

_CLOUD, _LASER_SCAN = "sensor_msgs/msg/PointCloud2", "sensor_msgs/msg/LaserScan"
_IMAGE, _COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CAMERA_TYPES = (_IMAGE, _COMPRESSED)
_INFO = "sensor_msgs/msg/CameraInfo"
# Also raw packets, video streams and vendors' own forms, which are not read.
_SENSOR_TYPE = re.compile(r"PointCloud|Packet|UdpFrame|(Scan|Image|Video|CustomMsg)$")


def choose(what: str, given: str | None, choices: Sequence[str]) -> str:
    """The given choice, or the only one."""
    listed = ", ".join(choices) or "none"
    if given is None:
        if len(choices) > 1:
            raise Error(f"choose the {what} from: {listed}", Status.BAD_INPUT)
        return choices[0]
    for choice in choices:
        if choice.lstrip("/") == given.lstrip("/"):
            return choice
    raise Error(f"there is no {what} '{given}'; the choices are: {listed}", Status.BAD_INPUT)


def sensor_topics(storage: Storage, given: Sequence[str]) -> list[str]:
    # A LaserScan or a CompressedImage beside a cloud or an Image is mostly derived from it.
    by_preference = [
        storage.of_type(_CLOUD, _IMAGE),
        storage.of_type(*filter(is_livox, storage.topics.values())),
        storage.of_type(_LASER_SCAN, _COMPRESSED),
    ]
    readable = [topic for topics in by_preference for topic in topics]
    if not readable:
        found = ", ".join(f"{name} ({type_})" for name, type_ in storage.topics.items())
        kinds = "PointCloud2, LaserScan, Livox CustomMsg, Image or CompressedImage"
        raise Error(f"no {kinds} topic among: {found or 'none'}", Status.BAD_INPUT)
    if given:
        return list(dict.fromkeys(choose("topic", topic, readable) for topic in given))
    best = next(filter(None, by_preference))
    # Beside a cloud or a depth image, a calibrated camera's pictures serve as its colour.
    calibrated = [t for t in storage.of_type(*CAMERA_TYPES) if info_topic(storage, t)]
    ranging = storage.of_type(_CLOUD) or [t for t in calibrated if holds_depths(storage, t)]
    if len(ranging) == 1 and set(best) <= {*ranging, *calibrated}:
        return ranging
    return [choose("topic", None, best if len(best) == 1 else readable)]


def info_topic(storage: Storage, image_topic: str) -> str | None:
    topic = info_topic_of(image_topic)
    return topic if storage.topics.get(topic) == _INFO else None


def holds_depths(storage: Storage, topic: str) -> bool:
    return storage.topics[topic] in CAMERA_TYPES and is_depth(storage.first(topic), topic)


def sensors_left_out(storage: Storage, chosen: Sequence[str]) -> dict[str, str]:
    others = {topic: type_ for topic, type_ in storage.topics.items() if topic not in chosen}
    return {topic: others[topic] for topic in sorted(others) if _SENSOR_TYPE.search(others[topic])}


def is_static(tf_topic: str) -> bool:
    return tf_topic.endswith("tf_static")


def _namespace(topic: str) -> str:
    """With a slash at each end."""
    return f"/{topic.lstrip('/')}".rpartition("/")[0] + "/"


def tf_topics(storage: Storage, given: Sequence[str], sensor_topic: str) -> list[str]:
    """One robot's: /tf and /tf_static, or that pair in the robot's namespace."""
    every = storage.of_type(*TF_TYPES)
    if given:
        return list(dict.fromkeys(choose("tf topic", topic, every) for topic in given))
    timed, static = (
        {_namespace(topic): topic for topic in every if topic.rpartition("/")[2] == name}
        for name in ("tf", "tf_static")
    )
    spaces = list(timed or static)
    fitting = [space for space in spaces if _namespace(sensor_topic).startswith(space)] or spaces
    if len(fitting) > 1:
        listed = ", ".join(every)
        raise Error(f"choose one robot's tf topics from: {listed}", Status.BAD_INPUT)
    space = fitting[0] if fitting else "/"
    return list(filter(None, [timed.get(space), static.get(space, static.get("/"))]))
