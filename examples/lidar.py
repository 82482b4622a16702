"""Maps a street from one lidar drive, and finds what changed on a second.

Usage: python lidar.py changedet-demo/lidar
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import changedet


def drive(log: Path) -> Iterator[changedet.Scan]:
    poses = np.loadtxt(log / "poses.txt").reshape(-1, 3, 4)
    for file, pose in zip(sorted(log.glob("scans/*.bin")), poses, strict=True):
        yield changedet.Scan(np.fromfile(file, np.float32).reshape(-1, 4), pose)


logs = Path(sys.argv[1])

mapper = changedet.Mapper("example-python.cdmap", "overwrite")
for scan in drive(logs / "before"):
    mapper.add(scan)
site = mapper.finish()

detector = changedet.Detector(site)
for scan in drive(logs / "after"):
    result = detector.detect(scan)
    print(result.status, len(scan.points[result.changed]), "changed points")
for change in detector.changes():
    print(change.id, change.kind, np.round(change.min, 1), np.round(change.max, 1))

sys.exit(0 if detector.changes() else "nothing was found")
