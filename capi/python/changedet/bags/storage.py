"""Topics and decoded messages, from any kind of bag file.

A bag's own message definitions are never parsed, so an odd one on another topic does no harm.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from mcap.reader import make_reader
from mcap.summary import Summary
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.msg import normalize_msgtype
from rosbags.typesys.store import Typestore

from ..errors import Error, Status
from . import livox

TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")

RawMessages = Iterator[tuple[str, bytes, bool]]
"""A topic, a message's bytes, and whether they are ROS 2's CDR."""


class _Rosbag:
    def __init__(self, path: Path) -> None:
        self._path, self._cdr = path, path.is_dir() or path.suffix.lower() != ".bag"
        with self._open() as bag:
            self.topics = {each.topic: each.msgtype for each in bag.connections if each.msgcount}

    def _open(self) -> rosbag1.Reader | rosbag2.Reader:
        return rosbag2.Reader(self._path) if self._cdr else rosbag1.Reader(self._path)

    def messages(self, topics: Collection[str]) -> RawMessages:
        with self._open() as bag:
            wanted = [
                each
                for each in bag.connections
                if each.topic in topics and each.msgtype == self.topics[each.topic]
            ]
            for connection, _, data in bag.messages(wanted):
                yield connection.topic, data, self._cdr


class _Mcap:
    """An MCAP may mix ROS 1, ROS 2, JSON and Protobuf, of which rosbags opens only the second."""

    def __init__(self, path: Path, summary: Summary) -> None:
        self._path = path
        counts = summary.statistics.channel_message_counts if summary.statistics else None
        self._types = {
            channel.id: normalize_msgtype(summary.schemas[channel.schema_id].name)
            for channel in summary.channels.values()
            if channel.schema_id
            and channel.message_encoding in ("cdr", "ros1")
            and (not counts or counts.get(channel.id))
        }
        self.topics = {summary.channels[id_].topic: type_ for id_, type_ in self._types.items()}

    def messages(self, topics: Collection[str]) -> RawMessages:
        with self._path.open("rb") as file:
            for _, channel, message in make_reader(file).iter_messages(topics):
                if self._types.get(channel.id) == self.topics[channel.topic]:
                    yield channel.topic, message.data, channel.message_encoding == "cdr"


def _open(path: Path) -> _Rosbag | _Mcap:
    if path.suffix.lower() == ".mcap" and path.is_file():
        with path.open("rb") as file:
            summary = make_reader(file).get_summary()
        if summary and summary.channels:
            return _Mcap(path, summary)
    return _Rosbag(path)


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
            self._file = _open(path)
        self.topics: dict[str, str] = self._file.topics

    def of_type(self, *types: str) -> list[str]:
        return sorted(topic for topic, type_ in self.topics.items() if type_ in types)

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, Any]]:
        if topics:  # Both libraries take no topics to mean all.
            with _as_bad_input():
                for topic, data, cdr in self._file.messages(topics):
                    yield topic, _decoded(data, self.topics[topic], cdr)
