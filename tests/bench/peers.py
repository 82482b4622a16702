#!/usr/bin/env python3
"""Run DUFOMap or py4dgeo's M3C2 on lidar cases and time each scan.

    pip install dufomap py4dgeo scipy
    tests/bench/peers.py dufomap CASE... -o RESULTS
    changedet eval CASE... --results RESULTS

Both peers label points only. Connected groups of flagged voxels become their objects, and groups
too small to be one lose their labels as well, which raises both peers' F1. A case has KITTI .bin
scans; its first visit may be a binary PCD of x, y, z and intensity. The peers do not align, so they
get the true poses where a case has them.
"""

from __future__ import annotations

import argparse
import json
import logging
import subprocess
import time
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.int64]
Settings = dict[str, float]
Figures = dict[str, float]

VOXEL_M = 0.2
MAX_RANGE_M = 40.0
UNCHANGED, APPEARED = 1, 2
# The best voxel F1 of a small sweep; docs/figures.md has the ranges.
SETTINGS: dict[str, Settings] = {
    "dufomap": {"resolution": 0.3, "d_s": 0.2, "d_p": 1, "group_at_end": 0, "least_voxels": 5},
    "m3c2": {
        "normal_radius": 2.0,
        "cylinder_radius": 0.4,
        "max_distance": 0.4,
        "least_distance": 0.15,
        "flag_unmatched": 1,
        "whole_drive": 0,
        "group_at_end": 0,
        "least_voxels": 10,
    },
}


@dataclass
class Scan:
    name: str
    points: Points  # In the world, and only those in range.
    in_range: Flags  # For each point of the file.
    pose: Points | None  # A merged cloud has none.


class Peer(Protocol):
    def appeared(self, scan: Scan) -> Flags:
        """Which of a scan's points are new. It sees the second visit's scans in order."""

    def disappeared(self, old: Points) -> Flags:
        """Which of the first visit's points are gone, after the whole second visit."""


class Dufomap:
    """A point has changed if it lies where some scan saw a void."""

    def __init__(self, before: list[Scan], settings: Settings, threads: int) -> None:
        self.map = import_module("dufomap").dufomap(
            settings["resolution"], settings["d_s"], int(settings["d_p"]), num_threads=threads
        )
        for scan in before:
            if scan.pose is not None:
                self.map.run(scan.points, scan.pose, cloud_transform=False)

    def appeared(self, scan: Scan) -> Flags:
        self.map.run(scan.points, scan.pose, cloud_transform=False)
        return self.disappeared(scan.points)

    def disappeared(self, old: Points) -> Flags:
        self.map.oncePropagateCluster(if_propagate=True, if_cluster=False)
        return np.asarray(self.map.segment(old, np.eye(4), cloud_transform=False), dtype=bool)


class M3c2:
    """A point has changed if the other visit's surface is significantly far along its normal."""

    def __init__(self, before: list[Scan], settings: Settings, threads: int) -> None:
        self.py4dgeo = import_module("py4dgeo")
        self.py4dgeo.set_num_threads(threads)
        logging.getLogger("py4dgeo").disabled = True
        self.settings = settings
        self.before = self.epoch(np.vstack([scan.points for scan in before]))
        self.after: list[Points] = []

    def epoch(self, points: Points) -> Any:
        epoch = self.py4dgeo.Epoch(points)
        epoch.build_kdtree()
        return epoch

    def differs(self, points: Points, other: Any, flag_unmatched: bool) -> Flags:
        first, voxel_of_point = voxelise(points)
        distances, uncertainties = self.py4dgeo.M3C2(
            epochs=(self.epoch(points), other),
            corepoints=points[first],
            normal_radii=[self.settings["normal_radius"]],
            cyl_radius=self.settings["cylinder_radius"],
            max_distance=self.settings["max_distance"],
        ).run()
        least = np.fmax(uncertainties["lodetection"], self.settings["least_distance"])
        flagged = np.where(np.isnan(distances), flag_unmatched, np.abs(distances) > least)
        return np.asarray(flagged[voxel_of_point], dtype=bool)

    def appeared(self, scan: Scan) -> Flags:
        self.after.append(scan.points)
        return self.differs(scan.points, self.before, bool(self.settings["flag_unmatched"]))

    def disappeared(self, old: Points) -> Flags:
        after = self.epoch(np.vstack(self.after))
        return self.differs(old, after, bool(self.settings["flag_unmatched"]))


def voxelise(points: Points) -> tuple[Indices, Indices]:
    """Return one point of each voxel, and each point's voxel."""
    cells = np.floor(points / VOXEL_M).astype(np.int64) + (1 << 20)
    keys = cells[:, 0] << 42 | cells[:, 1] << 21 | cells[:, 2]
    _, first, voxel_of_point = np.unique(keys, return_index=True, return_inverse=True)
    return first, voxel_of_point


def groups(points: Points, least_voxels: float) -> Indices:
    """Return each point's connected group, or -1 where that is too small."""
    if len(points) == 0:
        return np.zeros(0, np.int64)
    sparse = import_module("scipy.sparse")
    first, voxel_of_point = voxelise(points)
    tree = import_module("scipy.spatial").cKDTree(points[first])
    pairs = tree.query_pairs(2.5 * VOXEL_M, output_type="ndarray")
    graph = sparse.coo_matrix((np.ones(len(pairs)), pairs.T), shape=(len(first), len(first)))
    _, group = import_module("scipy.sparse.csgraph").connected_components(graph, directed=False)
    kept = np.where(np.bincount(group)[group] >= least_voxels, group, -1)
    return np.asarray(kept[voxel_of_point], dtype=np.int64)


def boxes(points: Points, least_voxels: float, kind: str, origin: Points) -> list[dict[str, Any]]:
    group = groups(points, least_voxels)
    members = (points[group == number] + origin for number in np.unique(group[group >= 0]))
    return [{"kind": kind, "min": m.min(0).tolist(), "max": m.max(0).tolist()} for m in members]


def read_log(log: Path, poses: Path, origin: Points) -> list[Scan]:
    scans = []
    for file, row in zip(sorted(log.glob("scans/*.bin")), np.loadtxt(poses, ndmin=2), strict=True):
        pose = np.vstack([row.reshape(3, 4), [0, 0, 0, 1]])
        pose[:3, 3] -= origin
        points = np.fromfile(file, "<f4").reshape(-1, 4)[:, :3]
        ranges = np.linalg.norm(points, axis=1)
        in_range = (ranges > 0.5) & (ranges < MAX_RANGE_M)
        world = points[in_range] @ pose[:3, :3].T + pose[:3, 3]
        scans.append(Scan(file.stem, world, in_range, pose))
    return scans


def read_before(case: Path, origin: Points) -> list[Scan]:
    if (case / "before").is_dir():
        return read_log(case / "before", case / "before/poses.txt", origin)
    data = (case / "before.pcd").read_bytes().split(b"DATA binary\n", 1)[1]
    points = np.frombuffer(data, "<f4").reshape(-1, 4)[:, :3] - origin
    return [Scan("merged", points, np.ones(len(points), bool), None)]


def clocks_ms() -> Points:
    return np.array([1000 * time.perf_counter(), 1000 * time.process_time()])


def as_one_scan(scans: list[Scan]) -> Scan:
    """A thinned scan has too few points for normals, but a drive of them has enough."""
    points = np.vstack([scan.points for scan in scans])
    return Scan("drive", points, np.ones(len(points), bool), None)


def run_case(case: Path, result: Path, name: str, settings: Settings, threads: int) -> Figures:
    """Write the result folder, and return the peer's median times for a scan."""
    poses = case / "truth/poses.txt" if (case / "truth").is_dir() else case / "after/poses.txt"
    positions = np.loadtxt(poses, ndmin=2)[:, 3::4]
    origin = positions[0]  # UTM is too large for floats.
    before, after = read_before(case, origin), read_log(case / "after", poses, origin)
    peer: Peer = (Dufomap if name == "dufomap" else M3c2)(before, settings, threads)
    (result / "labels").mkdir(parents=True, exist_ok=True)
    least, new, times = settings["least_voxels"], [], []
    for scan in [as_one_scan(after)] if settings.get("whole_drive") else after:
        start = clocks_ms()
        flagged = peer.appeared(scan)
        times.append(clocks_ms() - start)
        new.append(scan.points[flagged])
        flagged[flagged] = groups(new[-1], least) >= 0
        if not settings["group_at_end"]:
            new[-1] = scan.points[flagged]
        labels = np.zeros(len(scan.in_range), "<u4")
        labels[scan.in_range] = np.where(flagged, APPEARED, UNCHANGED)
        labels.tofile(result / f"labels/{scan.name}.label")
    old = np.vstack([scan.points for scan in before])
    changes = boxes(np.vstack(new), least, "appeared", origin)
    changes += boxes(old[peer.disappeared(old)], least, "disappeared", origin)
    frames = [{"status": "ok", "position": position} for position in positions.tolist()]
    (result / "changes.json").write_text(json.dumps({"changes": changes, "frames": frames}))
    wall, cpu = np.median(times, axis=0).round(1)
    return {"wall_ms": wall, "cpu_ms": cpu}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("peer", choices=SETTINGS)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--beside", metavar="BENCH_SCENES", help="time changedet in the same run")
    args = parser.parse_args()
    settings = SETTINGS[args.peer].copy()
    for key, _, value in (pair.partition("=") for pair in args.set):
        if key not in settings:
            parser.error(f"{args.peer} has the settings {', '.join(settings)}")
        settings[key] = float(value)
    for case in args.cases:
        name = case.resolve().name
        times = run_case(case, args.output / name, args.peer, settings, args.threads)
        if args.beside:
            ours = json.loads(subprocess.check_output([args.beside, case]))["wall_ms"]
            times |= {"changedet_ms": round(ours, 1), "ratio": round(times["wall_ms"] / ours, 2)}
        print(json.dumps({"case": name, **times}), flush=True)


if __name__ == "__main__":
    main()
