"""The Python call's time over that of the C++ call inside it, on full scans.

Usage: PYTHONPATH=build/python python3 tests/bench/bindings_bench.py build/bin/changedet
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from changedet import Detector, Map, Scan

with tempfile.TemporaryDirectory() as name:
    folder, command = Path(name), sys.argv[1]
    for arguments in (
        ["simulate", "--lidar", "64", "-o", f"{folder}/logs"],
        ["map", f"{folder}/logs/before", "-o", f"{folder}/map"],
    ):
        subprocess.run([command, *arguments], check=True, stdout=subprocess.DEVNULL)
    poses = np.loadtxt(folder / "logs/after/poses.txt").reshape(-1, 3, 4)
    files = sorted(folder.glob("logs/after/scans/*.bin"))
    clouds = [np.fromfile(file, np.float32).reshape(-1, 4) for file in files]

    python_ms, cpp_ms = [], []
    for _ in range(6):
        detector = Detector(Map(folder / "map"))
        for cloud, pose in zip(clouds, poses, strict=True):
            start = time.perf_counter()
            result = detector.detect(Scan(cloud, pose))
            python_ms.append(1000 * (time.perf_counter() - start))
            cpp_ms.append(result.milliseconds)

print(f"points {len(clouds[0])}, C++ {np.median(cpp_ms):.2f} ms")
print(f"Python adds {np.median(np.subtract(python_ms, cpp_ms)):.3f} ms")
print(f"median Python over C++ {np.median(np.divide(python_ms, cpp_ms)):.4f}")
