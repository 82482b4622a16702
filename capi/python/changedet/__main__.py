"""Map a route, or detect what has changed on it, straight from a ROS bag."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import Error, Map, Status

_NOT_THE_INPUT = (Status.BUSY, Status.IO, Status.OUT_OF_MEMORY, Status.INTERNAL)


def _option(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{text}' is not KEY=VALUE")
    return key.strip().replace("-", "_"), value.strip()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="changedet-bag", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    mapping = commands.add_parser("map", help="make a map from a bag")
    mode = mapping.add_mutually_exclusive_group()
    for name, text in (("overwrite", "replace a map that exists"), ("extend", "add to that map")):
        mode.add_argument(f"--{name}", dest="mode", action="store_const", const=name, help=text)
    detection = commands.add_parser("detect", help="compare a bag with a map")
    detection.add_argument("map", type=Path)
    for command, output in ((mapping, "the map file"), (detection, "the result folder")):
        add = command.add_argument
        add("bag", type=Path, help="a .bag, .db3 or .mcap file, or a ROS 2 bag's folder")
        add("-o", "--output", type=Path, required=True, help=output)
        add("--topic", action="append", default=[], help="PointCloud2 or Image; repeat for more")
        add("--world-frame", help="the frame of the map, with z up")
        add("--odometry", metavar="TOPIC", help="take poses from this topic")
        add("--sensor-frame", help="the lidar's frame, if its clouds are published in another")
        add(
            "--mount",
            nargs=7,
            type=float,
            metavar="N",
            help="x y z qx qy qz qw in Odometry's child frame",
        )
        add("--set", action="append", default=[], type=_option, metavar="KEY=VALUE", help="option")
    return parser


def _run(given: argparse.Namespace) -> None:
    try:
        from . import bags
    except ModuleNotFoundError as error:
        raise Error(f"{error}; install changedet[bags]", Status.UNSUPPORTED) from error

    bag = bags.Bag(
        given.bag, given.topic, given.world_frame, given.odometry, given.sensor_frame, given.mount
    )
    poses = f"poses in '{bag.world_frame}'" if bag.world_frame is not None else "no poses"
    print(f"{bag.path}: {', '.join(bag.topics)}, with {poses}")
    options: dict[str, Any] = dict(given.set)
    if given.command == "map":
        site = bags.map_bag(bag, given.output, given.mode or "create", **options)
        print(f"{given.output}: {site.info().bytes:,} bytes")
        return
    found = bags.detect_in_bag(Map(given.map), bag, given.output, **options)
    frames = ", ".join(f"{count} {status}" for status, count in found.frames.items())
    print(f"frames: {frames}\nchanges: {len(found.changes)}\n{given.output / 'report.html'}")


def main(arguments: Sequence[str] | None = None) -> int:
    given = _parser().parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
            _run(given)
    except Error as error:
        print(f"changedet-bag: {error}", file=sys.stderr)
        return 1 if error.status in _NOT_THE_INPUT else 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
