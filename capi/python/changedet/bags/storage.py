"""Topics and decoded messages, from any kind of bag file."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mcap.reader import make_reader
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.msg import normalize_msgtype

from ..errors import Error, Status

Messages = Iterator[tuple[str, Any]]


class _Rosbag:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._types = get_typestore(Stores.LATEST)  # Bags from before ROS 2 Iron carry none.
        with AnyReader([path], default_typestore=self._types) as bag:
            self.topics = {each.topic: each.msgtype for each in bag.connections if each.msgcount}

    def messages(self, topics: Collection[str]) -> Messages:
        with AnyReader([self._path], default_typestore=self._types) as bag:
            wanted = [each for each in bag.connections if each.topic in topics]
            for connection, _, data in bag.messages(wanted):
                yield connection.topic, bag.deserialize(data, connection.msgtype)


class _Ros1Mcap:
    """What `mcap convert` makes of a ROS 1 bag, which rosbags does not open."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            summary = make_reader(file).get_summary()
        if summary is None:
            raise ValueError("it has no index; `mcap recover` adds one")
        self._schemas = {
            channel.topic: summary.schemas[channel.schema_id]
            for channel in summary.channels.values()
            if channel.schema_id
        }
        self.topics = {topic: normalize_msgtype(s.name) for topic, s in self._schemas.items()}

    def messages(self, topics: Collection[str]) -> Messages:
        types = get_typestore(Stores.EMPTY)
        for topic in topics:
            definition = self._schemas[topic].data.decode()
            types.register(get_types_from_msg(definition, self.topics[topic]))
        with self._path.open("rb") as file:
            for _, channel, message in make_reader(file).iter_messages(topics):
                topic = channel.topic
                yield topic, types.deserialize_ros1(message.data, self.topics[topic])


def _is_ros1_mcap(path: Path) -> bool:
    if path.suffix != ".mcap" or path.is_dir():
        return False
    with path.open("rb") as file:
        return make_reader(file).get_header().profile == "ros1"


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
            self._file = _Ros1Mcap(path) if _is_ros1_mcap(path) else _Rosbag(path)
        self.topics: dict[str, str] = self._file.topics

    def of_type(self, *types: str) -> list[str]:
        return sorted(topic for topic, type_ in self.topics.items() if type_ in types)

    def messages(self, topics: Collection[str]) -> Messages:
        if topics:  # Both libraries take no topics to mean all.
            with _as_bad_input():
                yield from self._file.messages(topics)
