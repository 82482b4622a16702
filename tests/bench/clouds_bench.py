"""CPU time and peak memory of `changedet detect` on two surveys, by size, beside py4dgeo's M3C2.

Usage: python3 tests/bench/clouds_bench.py build/bin/changedet [MILLIONS_OF_POINTS...]
It needs GNU time. M3C2 is timed where py4dgeo is installed.
"""

import importlib
import importlib.util
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float32]
POINTS_PER_M2, PLOT_M, MOST_FOR_M3C2 = 50, 25, 10_000_000


def survey(count: int, is_later: bool) -> Points:
    """Hills with a house or a tree on most plots. By the later one, some plots have a container."""
    rng = np.random.default_rng(int(is_later))
    points = rng.random((count, 3), np.float32)
    points[:, 0].sort()
    points[:, :2] *= (count / POINTS_PER_M2) ** 0.5
    x, y, lot = points.T
    use = ((x // PLOT_M).astype(np.int32) * 3 + (y // PLOT_M).astype(np.int32)) % 7
    u, v = abs(x % PLOT_M - PLOT_M / 2), abs(y % PLOT_M - PLOT_M / 2)
    house = (use < 3) & (u < 6) & (v < 4)
    tree = (use > 4) & (u * u + v * v < 12)
    container = is_later & (use == 3) & (u < 3) & (v < 1.2)
    hills = 3 * np.sin(x / 37) + 2 * np.cos(y / 29)
    points[:, 2] = hills + 0.03 * lot + house * (7 - v / 2) + tree * lot * 9 + container * 2.6
    return points


def write_pcd(path: Path, points: Points) -> None:
    with path.open("wb") as file:
        file.write(b"FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\n")
        file.write(f"WIDTH {len(points)}\nHEIGHT 1\nPOINTS {len(points)}\nDATA binary\n".encode())
        points.tofile(file)


def m3c2_seconds(pair: list[Points]) -> float:
    """With a core point for each quarter of a square metre."""
    py4dgeo = importlib.import_module("py4dgeo")
    py4dgeo.set_num_threads(1)
    start = time.process_time()
    epochs = [py4dgeo.Epoch(points.astype(np.float64)) for points in pair]
    cores = pair[1][:: POINTS_PER_M2 // 4].astype(np.float64)
    py4dgeo.M3C2(
        epochs=epochs, corepoints=cores, normal_radii=[1.0], cyl_radius=0.4, max_distance=2
    ).run()
    return time.process_time() - start


def measure(command: str, count: int, folder: Path) -> str:
    pair = [survey(count, is_later) for is_later in (False, True)]
    files = [folder / "first.pcd", folder / "later.pcd"]
    for file, points in zip(files, pair, strict=True):
        write_pcd(file, points)
    detect = [command, "detect", *map(str, files), "-o", f"{folder}/result", "--threads", "1"]
    timed = ["/usr/bin/time", "-f", "%U %S %M", "-o", f"{folder}/cost", *detect]
    subprocess.run(timed, check=True, stdout=subprocess.DEVNULL)
    user_s, system_s, peak_kb = map(float, (folder / "cost").read_text().split())
    seconds = user_s + system_s
    changes = len(json.loads((folder / "result/changes.json").read_text())["changes"])
    row = f"{count / 1e6:g} M points: {seconds:.1f} s, {1e6 * seconds / count:.2f} us a point, "
    row += f"{peak_kb / 1024:.0f} MiB, {changes} changes"
    if count <= MOST_FOR_M3C2 and importlib.util.find_spec("py4dgeo"):
        row += f", {seconds / m3c2_seconds(pair):.2f} of M3C2's time"
    return row


if __name__ == "__main__":
    for millions in sys.argv[2:] or ["1", "10", "30"]:
        with tempfile.TemporaryDirectory() as name:
            print(measure(sys.argv[1], int(float(millions) * 1e6), Path(name)), flush=True)
