"""Scores a camera model on sites that its weights were not fitted to.

    python3 cross_validate.py CHANGEDET CASES WORK cells|learned [--leave-out KIND...] [-- FLAG...]

CASES is from make_cases.py. The even sites are judged with weights from the odd ones, and the other
way round. Kinds of thing that are left out count as unknown in training. FLAGs go to every command.
"""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from make_cases import UNKNOWN, YES, read_image
from sprites import KINDS, cv2

FOUND = 0.25  # The share of a thing that must be flagged.
LEAST_PIXELS = 100
LEAST_REAL_PIXELS = 400  # The middle of the box around a person who is 40 pixels tall.
NEAR = np.ones((31, 31), np.uint8)

Scores = dict[str, list[float]]


def shares_covered(blobs: Any, cover: Any, least: int = LEAST_PIXELS) -> list[float]:
    count, labels = cv2.connectedComponents(blobs.astype(np.uint8))
    sizes = np.bincount(labels[blobs], minlength=count)
    covered = np.bincount(labels[blobs & cover], minlength=count)
    return [float(covered[i] / sizes[i]) for i in np.flatnonzero(sizes >= least)]


def score_photo(case: Path, name: str, flagged: Any, scores: Scores) -> None:
    truth = read_image(case / "truth" / name, 0)
    changed, data = truth == YES, case.name.split("-")[0]
    if not (case / "kinds").exists():
        total = (flagged & (truth != UNKNOWN)).sum() + changed.sum()
        scores[f"{data}: pixel F1"].append(2 * (flagged & changed).sum() / max(total, 1))
        return
    kinds, old, left = (read_image(case / part / name, 0) for part in ("kinds", "old", "left"))
    for number, kind in enumerate(KINDS, 1):
        found = [share >= FOUND for share in shares_covered(changed & (kinds == number), flagged)]
        scores[f"recall of {kind}"] += found
        scores[f"{data}: recall"] += found
    things = changed & (kinds > 0) & (kinds < len(KINDS))
    shares = zip(shares_covered(things, flagged), shares_covered(things, left > 0), strict=True)
    scores["recall of substitutes"] += [new >= FOUND for new, on_old in shares if on_old >= FOUND]
    real = shares_covered(changed & (kinds == 0), flagged, LEAST_REAL_PIXELS)
    found = [share >= FOUND for share in real]
    scores[f"{data}: recall of real things"] += found
    gone = (left > 0) & (kinds == 0) & (truth == 0)
    scores[f"{data}: recall of what left"] += [s >= FOUND for s in shares_covered(gone, flagged)]
    decoys = shares_covered(old > 0, flagged)
    scores[f"{data}: decoys flagged"] += [share >= FOUND for share in decoys]
    excused = cv2.dilate(truth | left, NEAR) > 0
    false = sum(share < FOUND for share in shares_covered(flagged, excused, 1))
    scores[f"{data}: false blobs a photo"].append(false)


def without_kinds(case: Path, kinds: list[str], work: Path) -> Path:
    if not kinds or not (case / "kinds").exists():
        return case
    copy = Path(shutil.copytree(case, work / "reduced" / case.name))
    for path in (case / "kinds").iterdir():
        hidden = np.isin(read_image(path, 0), [KINDS.index(kind) + 1 for kind in kinds])
        for part in ("truth", "things"):
            mask = np.where(hidden, UNKNOWN, read_image(case / part / path.name, 0))
            cv2.imwrite(str(copy / part / path.name), mask)
    return copy


def run_fold(args: argparse.Namespace, flags: list[str], fold: int, scores: Scores) -> None:
    def run(*words: object) -> None:
        command = [str(word) for word in (args.changedet, *words, *flags)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    cases = sorted(args.cases.iterdir())
    training = [case for case in cases if int(case.name[-1]) % 2 != fold]
    streets = [case for case in training if case.name.startswith("street")]
    others = [without_kinds(c, args.leave_out, args.work) for c in training if c not in streets]
    weights = args.work / f"fold{fold}.weights"
    own = ("--camera-weights", weights)
    run("train", args.model, *others, "-o", weights)
    run("train", args.model, *streets, "-o", weights, "--force", "--profile", "structure", *own)
    for case in (case for case in cases if case not in training):
        site, result = args.work / f"{case.name}.cdmap", args.work / case.name
        profile = "structure" if case.name.startswith("street") else "objects"
        run("map", case / "before", "-o", site, "--camera-model", args.model, *own)
        run("detect", site, case / "after", "-o", result, "--profile", profile)
        for mask in sorted((result / "masks").iterdir()):
            score_photo(case, mask.name, read_image(mask, 0) > 0, scores)


def main() -> None:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in ("changedet", "cases", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("model", choices=("cells", "learned"))
    parser.add_argument("--leave-out", nargs="+", choices=KINDS, default=[])
    args = parser.parse_args(sys.argv[1:split])
    args.work.mkdir(parents=True)
    scores: Scores = defaultdict(list)
    for fold in (0, 1):
        run_fold(args, sys.argv[split + 1 :], fold, scores)
    for name, values in sorted(scores.items()):
        print(f"{name:32} {np.mean(values):.2f} of {len(values)}")


if __name__ == "__main__":
    main()
