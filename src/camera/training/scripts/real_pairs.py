"""Calibrates a camera model's confidence on real pairs of photos, or cross-validates that.

    python3 real_pairs.py fit|score CHANGEDET PAIRS WORK cells|learned [FLAG...]

docs/camera-training.md describes PAIRS. `fit` overwrites the built-in weights in this source tree.
`score` judges each source with a calibration from the others. FLAGs go to every command.
"""

from __future__ import annotations

import json
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from cross_validate import FOUND, Scores, shares_covered
from make_cases import UNKNOWN, YES, Case, read_image
from sprites import cv2

SAME_SITES = {"walk": "paslcd"}  # Beside these, folders whose names agree up to a dash.
BESIDE = np.ones((15, 15), np.uint8)
ON_A_CHANGE = 0.1  # A blob with less of its area on or beside a change is false.
NOTHING_COMPARED = 3  # An exit status.


@dataclass
class Product:
    program: str
    model: str
    flags: list[str]

    def run(self, *words: object) -> int:
        command = [self.program, *map(str, words), *self.flags]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode not in (0, NOTHING_COMPARED):
            sys.exit(done.stderr)
        return done.returncode

    def calibrate(self, cases: list[Path], weights: Path) -> None:
        self.run("train", self.model, *cases, "--part", "confidence", "-o", weights, "--force")


def source_of(pair: Path) -> str:
    name = pair.parent.name.split("-")[0]
    return SAME_SITES.get(name, name)


def write_cases(pairs: list[Path], work: Path) -> dict[str, Path]:
    cases: dict[str, Case] = {}
    for pair in pairs:
        case = cases.setdefault(source_of(pair), Case(work / "cases" / source_of(pair)))
        case.add("before", read_image(pair / "before.jpg"))
        case.add("after", read_image(pair / "after.jpg"), truth=read_image(pair / "truth.png", 0))
    return {source: case.folder for source, case in cases.items()}


def shares_of_things(pair: Path, changed: Any, flagged: Any) -> list[float]:
    if not (pair / "objects.csv").exists():
        return shares_covered(changed, flagged)
    boxes = [map(int, row.split(",")[:4]) for row in (pair / "objects.csv").read_text().split()]
    return [flagged[top:bottom, left:right].mean() for left, top, right, bottom in boxes]


def score_pair(pair: Path, result: Path, compared: bool, scores: Scores) -> None:
    truth = read_image(pair / "truth.png", 0)
    changed, excused = truth == YES, cv2.dilate(truth, BESIDE) > 0
    flagged = read_image(result / "masks/after.png", 0) > 0 if compared else truth < 0
    false = sum(share < ON_A_CHANGE for share in shares_covered(flagged, excused, 1))
    scores["ok"].append(compared)
    scores["false blobs a photo"].append(false)
    scores["things found"] += [share >= FOUND for share in shares_of_things(pair, changed, flagged)]
    if changed.any():
        total = (flagged & (truth != UNKNOWN)).sum() + changed.sum()
        scores["pixel F1"].append(2 * (flagged & changed).sum() / total)
        scores["silent"].append(compared and not flagged.any())
    for change in json.loads((result / "changes.json").read_text())["changes"]:
        (left, top), (right, bottom) = (map(int, change[end][:2]) for end in ("min", "max"))
        real = excused[top:bottom, left:right][flagged[top:bottom, left:right]].mean()
        band = "from" if change["confidence"] >= 0.8 else "under"
        scores[f"real, of confidence {band} 0.8"].append(real >= ON_A_CHANGE)


def cross_validate(product: Product, pairs: list[Path], work: Path) -> Scores:
    cases = write_cases(pairs, work)
    scores: Scores = defaultdict(list)
    for source in cases:
        weights = work / f"without-{source}.weights"
        product.calibrate([case for name, case in cases.items() if name != source], weights)
        own = ("--camera-model", product.model, "--camera-weights", weights)
        for pair in (pair for pair in pairs if source_of(pair) == source):
            result = work / pair.parent.name / pair.name
            result.parent.mkdir(exist_ok=True)
            photos = (pair / "before.jpg", pair / "after.jpg")
            status = product.run("detect", *photos, "-o", result, *own)
            score_pair(pair, result, status != NOTHING_COMPARED, scores)
    return scores


def main() -> None:
    if len(sys.argv) < 6 or sys.argv[1] not in ("fit", "score"):
        sys.exit(__doc__)
    action, program, data, folder, model, *flags = sys.argv[1:]
    product, pairs, work = (
        Product(program, model, flags),
        sorted(Path(data).glob("*/*/")),
        Path(folder),
    )
    work.mkdir(parents=True)
    if action == "fit":
        weights = Path(__file__).resolve().parents[2] / model / f"{model}_weights.txt"
        product.calibrate(list(write_cases(pairs, work).values()), weights)
        return
    for name, values in sorted(cross_validate(product, pairs, work).items()):
        print(f"{name:32} {np.mean(values):.3f} of {len(values)}")


if __name__ == "__main__":
    main()
