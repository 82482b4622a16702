"""Topics and decoded messages, from any kind of bag file.

A bag's own message definitions are never parsed, so an odd one on another topic does no harm.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ..errors import Error, Status
from . import livox
from .files import open_bag

TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")


@cache
def _standard_types(cdr: bool) -> Typestore:
    types = get_typestore(Stores.LATEST if cdr else Stores.ROS1_NOETIC)
    for name in TF_TYPES:
        types.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", name))
    return types


def _decoded(data: bytes, message_type: str, cdr: bool) -> Any:
    if livox.is_livox(message_type):
        return livox.cloud_from(data, cdr)
    types = _standard_types(cdr)
    return (types.deserialize_cdr if cdr else types.deserialize_ros1)(data, message_type)


@contextmanager
def _as_bad_input() -> Iterator[None]:
    # A damaged bag fails in whichever parser or decompressor meets the damage first.
    try:
        yield
    except Exception as error:
        cause = str(error) or type(error).__name__
        raise Error(f"cannot be read as a ROS bag: {cause}", Status.BAD_INPUT) from error


class Storage:
    """`topics` gives each topic's type."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise Error("No such file or directory", Status.BAD_INPUT)
        with _as_bad_input():
            self._file = open_bag(path)
        self.topics: dict[str, str] = self._file.topics
        self._first: dict[str, Any] = {}

    def of_type(self, *types: str) -> list[str]:
        return sorted(topic for topic, type_ in self.topics.items() if type_ in types)

    def first(self, topic: str) -> Any:
        if topic not in self._first:
            found = next(self.messages([topic]), None)
            if found is None:
                raise Error(f"{topic} has no messages", Status.BAD_INPUT)
            self._first[topic] = found[1]
        return self._first[topic]

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, Any]]:
        if topics:  # The libraries take no topics to mean all.
            with _as_bad_input():
                for topic, data, cdr in self._file.messages(topics):
                    yield topic, _decoded(data, self.topics[topic], cdr)
