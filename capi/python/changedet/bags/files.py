"""Topics and raw messages from each kind of bag file.

rosbags refuses a ROS 2 bag for one topic in an encoding that it does not know, so it is the last
resort for those.
"""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, Protocol

from mcap.reader import make_reader
from mcap.summary import Summary
from mcap.writer import MCAP0_MAGIC
from rosbags import rosbag1, rosbag2
from rosbags.typesys.msg import normalize_msgtype
from ruamel.yaml import YAML

_SUFFIXES = (".db3", ".mcap", ".bag")
RawMessages = Iterator[tuple[str, bytes, bool]]
"""A topic, a message's bytes, and whether they are ROS 2's CDR."""


class BagFile(Protocol):
    topics: dict[str, str]

    def messages(self, topics: Collection[str]) -> RawMessages: ...


class _Rosbag:
    """ROS 1's bags, and those of ROS 2 that are compressed or have no index."""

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
    """It may mix ROS 1, ROS 2, JSON and Protobuf."""

    def __init__(self, path: Path, summary: Summary) -> None:
        # Without chunks to index, the library would sort the whole file in memory.
        self._path, self._indexed = path, bool(summary.chunk_indexes)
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
            records = make_reader(file).iter_messages(topics, log_time_order=self._indexed)
            for _, channel, message in records:
                if self._types.get(channel.id) == self.topics[channel.topic]:
                    yield channel.topic, message.data, channel.message_encoding == "cdr"


class _Sqlite:
    def __init__(self, path: Path) -> None:
        # A recording that was not closed has its last messages in a write-ahead log, which
        # `immutable` skips. Without locks, that is read with no index file written beside it.
        path = path.resolve(strict=True)
        unclosed = path.with_name(f"{path.name}-wal").exists()
        self._uri = f"{path.as_uri()}?{'mode=ro&vfs=unix-none' if unclosed else 'immutable=1'}"
        used = "SELECT DISTINCT topic_id FROM messages"
        self._rows = list(
            self._query(
                "SELECT id, name, type FROM topics "
                f"WHERE serialization_format = 'cdr' AND id IN ({used})"
            )
        )
        self.topics = {topic: type_ for _, topic, type_ in self._rows}

    def _query(self, text: str, *values: int) -> Iterator[Any]:
        with closing(sqlite3.connect(self._uri, uri=True, check_same_thread=False)) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            yield from database.execute(text, values)

    def messages(self, topics: Collection[str]) -> RawMessages:
        wanted = {
            id_: topic
            for id_, topic, type_ in self._rows
            if topic in topics and type_ == self.topics[topic]
        }
        marks = ",".join("?" * len(wanted))
        text = f"SELECT topic_id, data FROM messages WHERE topic_id IN ({marks}) ORDER BY timestamp"
        for id_, data in self._query(text, *wanted):
            yield wanted[id_], data, True


class _Split:
    """The files of a ROS 2 bag's folder, one after another."""

    def __init__(self, files: list[BagFile]) -> None:
        self._files = files
        self.topics = {topic: type_ for file in files for topic, type_ in file.topics.items()}

    def messages(self, topics: Collection[str]) -> RawMessages:
        for file in self._files:
            if held := [topic for topic in topics if file.topics.get(topic) == self.topics[topic]]:
                yield from file.messages(held)


def _require_metadata(folder: Path) -> None:
    if (folder / "metadata.yaml").exists():
        return
    files = sorted(each.name for each in folder.iterdir() if each.suffix in _SUFFIXES)
    if not files:
        raise ValueError("the folder has no metadata.yaml, and no .db3, .mcap or .bag file")
    raise ValueError(
        "it has no metadata.yaml, as when the recorder was killed; "
        f"give one of its files, such as {files[0]}, or run `ros2 bag reindex` on the folder"
    )


def _require_whole_mcap(path: Path) -> None:
    """A whole one ends with the bytes that it begins with."""
    with path.open("rb") as file:
        head = file.read(len(MCAP0_MAGIC))
        file.seek(max(path.stat().st_size - len(MCAP0_MAGIC), len(head)))
        if MCAP0_MAGIC.startswith(head) and file.read() != MCAP0_MAGIC:
            raise ValueError(
                f"{path.name} is cut off, as when the recorder was killed or a copy is incomplete; "
                f"save what it holds with `mcap recover {path.name} -o recovered.mcap`"
            )


def open_bag(path: Path) -> BagFile:
    if path.is_dir():
        _require_metadata(path)
        about = YAML(typ="safe").load(path / "metadata.yaml")["rosbag2_bagfile_information"]
        if not about.get("compression_format"):
            # Early versions put the folder's name before each file's.
            names = [Path(name).name for name in about["relative_file_paths"]]
            return _Split([_open_file(path / name) for name in names])
        return _Rosbag(path)
    return _open_file(path)


def _open_file(path: Path) -> BagFile:
    if path.suffix.lower() == ".db3":
        return _Sqlite(path)
    if path.suffix.lower() == ".mcap":
        _require_whole_mcap(path)
        with path.open("rb") as file:
            summary = make_reader(file).get_summary()
        if summary and summary.channels:
            return _Mcap(path, summary)
    return _Rosbag(path)
