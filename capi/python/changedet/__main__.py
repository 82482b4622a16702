"""Map a route, or detect what has changed on it, straight from a ROS bag."""

import argparse
import signal
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from . import Error, Map, Mapper, Status

if TYPE_CHECKING:
    from .bags import Bag

_NOT_THE_INPUT = (Status.BUSY, Status.IO, Status.OUT_OF_MEMORY, Status.INTERNAL)
_BAG_SUFFIXES = (".db3", ".mcap", ".yaml", ".zstd")
_FAILED, _BAD_INPUT, _NOTHING_COMPARED = 1, 2, 3


def _option(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{text}' is not KEY=VALUE")
    return key.strip().replace("-", "_"), value.strip()


def _declare_bag(command: argparse.ArgumentParser, output: str) -> None:
    add = command.add_argument
    add("bag", type=Path, help="a .bag, .db3 or .mcap file, or a ROS 2 bag's folder")
    add("-o", "--output", type=Path, required=True, help=output)
    add("--topic", action="append", default=[], help="a lidar's or the camera's; repeat for more")
    colour = command.add_mutually_exclusive_group().add_argument
    colour("--colour-topic", action="append", help="images that colour the scans; repeat for more")
    colour("--no-colour", dest="colour_topic", action="store_const", const=[], help="use none")
    add("--time-offset", type=float, default=0, metavar="SECONDS", help="add to the scans' stamps")
    add("--world-frame", help="the frame of the map")
    add("--tf-topic", action="append", default=[], help="in place of /tf and /tf_static; repeat")
    add("--odometry", metavar="TOPIC", help="take poses from this topic")
    add(
        "--max-gap", type=float, metavar="SECONDS", help="interpolate poses across pauses this long"
    )
    add("--sensor-frame", help="the lidar's frame, if its clouds are published in another")
    add("--mount", nargs=7, type=float, metavar="N", help="x y z qx qy qz qw on Odometry's child")
    add("--set", action="append", default=[], type=_option, metavar="KEY=VALUE", help="option")


def _declare_map(command: argparse.ArgumentParser) -> None:
    _declare_bag(command, "the map file")
    add = command.add_mutually_exclusive_group().add_argument
    mode: dict[str, Any] = {"dest": "mode", "action": "store_const"}
    add("--force", "--overwrite", const="overwrite", help="replace a map that exists", **mode)
    add("--extend", const="extend", help="add to that map", **mode)
    command.set_defaults(run=_map, mode="create")


def _declare_detect(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("map", type=Path)
    _declare_bag(command, "the result folder")
    add(
        "--since", type=Path, metavar="RESULT", help="the last patrol's: keep ids, mark what is new"
    )
    add("--ply", choices=("none", "states", "segments"), default="none", help="write cloud.ply")
    add("--keep-out", action="store_true", help="write a keep-out mask for Nav2")
    add("--geojson", action="store_true", help="write changes.geojson")
    add("--crs", help="write it, and name the map's coordinates in it, as in EPSG:32633")
    command.set_defaults(run=_detect)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="changedet-bag", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    _declare_map(commands.add_parser("map", help="make a map from a bag"))
    _declare_detect(commands.add_parser("detect", help="compare a bag with a map"))
    return parser


def _say(line: object, file: TextIO | None = None) -> None:
    """Names from a bag must not steer the terminal."""
    print("".join(c if c.isprintable() else "?" for c in str(line)), file=file, flush=True)


def _open_bag(given: argparse.Namespace) -> "Bag":
    from .bags import Bag

    choices = given.topic, given.world_frame, given.odometry, given.sensor_frame, given.mount
    bag = Bag(
        given.bag,
        *choices,
        tf_topics=given.tf_topic,
        max_gap_s=given.max_gap,
        colour_topics=given.colour_topic,
        time_offset_s=given.time_offset,
    )
    poses = f"poses in '{bag.world_frame}' from {', '.join(bag.pose_topics) or 'standing still'}"
    _say(f"{bag.path}: {', '.join(bag.topics)}, with {poses if bag.world_frame else 'no poses'}")
    if bag.colour_topics:
        _say(f"{bag.path}: coloured by {', '.join(bag.colour_topics)}")
    for topic, message_type in bag.left_out.items():
        _say(f"{bag.path}: left out {topic} ({message_type})")
    return bag


def _is_part_of(file: Path, bag: Path) -> bool:
    parts = [p for p in bag.iterdir() if p.suffix in _BAG_SUFFIXES] if bag.is_dir() else [bag]
    return any(map(file.samefile, parts))


def _map(given: argparse.Namespace) -> int:
    if given.output.exists() and given.mode == "create":
        raise Error(f"{given.output}: already exists; --force replaces it, and --extend adds to it")
    bag = _open_bag(given)
    if given.output.exists() and _is_part_of(given.output, bag.path):
        raise Error(f"{given.output}: the output is the bag itself")
    with Mapper(given.output, given.mode, **dict(given.set)) as mapper:
        for frame in bag:
            mapper.add(frame.data)
        mapper.finish()
        print(mapper.summary().text, end="")
    return 0


def _detect(given: argparse.Namespace) -> int:
    from .bags import detect_in_bag

    summary = detect_in_bag(
        Map(given.map),
        _open_bag(given),
        given.output,
        since=given.since,
        ply=None if given.ply == "none" else given.ply,
        keep_out=given.keep_out,
        geojson=given.geojson,
        crs=given.crs,
        **dict(given.set),
    ).summary
    print(summary.text, end="")
    return 0 if summary.compared else _NOTHING_COMPARED


def main(arguments: Sequence[str] | None = None) -> int:
    given = _parser().parse_args(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that no draft is left behind.
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}", sys.stderr)
            return int(given.run(given))
    except ModuleNotFoundError as error:
        cause, status = f"{error}; install changedet[bags]", _BAD_INPUT
    except KeyboardInterrupt:
        cause, status = "interrupted", _FAILED
    except Error as error:
        cause, status = str(error), _FAILED if error.status in _NOT_THE_INPUT else _BAD_INPUT
    _say(f"changedet-bag: {cause}", sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
