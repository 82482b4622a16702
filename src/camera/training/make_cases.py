"""Makes the labelled cases behind the built-in camera weights, by pasting things into real photos.

    python3 make_cases.py DATA OUT cells|learned

docs/camera-training.md describes DATA. OUT gets a case for each site. Beside what `changedet train`
reads, a case has kinds/NAME.png, which numbers the kind of each thing, and old/NAME.png and
left/NAME.png, which mark the things that both photos show and those that only the earlier does.
"""

from __future__ import annotations

import csv
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from sprites import KINDS, Sprites, cv2, paste

YES, UNKNOWN = 255, 128
PAIRS_IN_ROUTE_SITE = 10
COVER = 11  # The number, among a photo's things, of one that hides much of the view.


@dataclass
class Recipe:
    things: int  # In a scene.
    covered: float  # The share of the photos that get a cover.
    compares_pixels: bool


# The network's time goes by photos, so `learned` gets crowded ones. `cells` calibrates to how
# common changes are, and its comparison of pixels needs still pairs and cannot tell what left from
# what came.
RECIPES = {"learned": Recipe(10, 0.1, False), "cells": Recipe(2, 0, True)}


@dataclass
class View:
    """A photo, and where it has the site's origin."""

    image: Any
    x: int = 0
    y: int = 0
    passers: Any = None  # A mask of boxes around real things that come and go.
    numbers: Any = None  # Which pasted thing each pixel shows, from 1.
    kinds: list[int] = field(default_factory=list)  # For each number.

    def mirrored(self) -> View:
        flip = np.s_[:, ::-1]
        return View(self.image[flip].copy(), -self.x, self.y, self.passers[flip].copy())

    def shaken(self, rng: Any) -> View:
        """As the same camera might see it a minute later."""
        x, y = rng.normal(0, 2, 2)
        shift, size = np.array([[1, 0, x], [0, 1, y]]), self.image.shape[1::-1]
        image = cv2.warpAffine(self.image, shift, size, borderMode=cv2.BORDER_REPLICATE)
        image = image * rng.uniform(0.7, 1.1) * rng.uniform(0.95, 1.05, 3)
        image = np.clip(image + rng.normal(0, 2, image.shape), 0, 255).astype(np.uint8)
        return View(image, self.x + round(x), self.y + round(y), self.passers)


class Case:
    """Writes logs in which each earlier photo is a place, ten metres from the last."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.counts = {"before": 0, "after": 0}

    def add(self, log: str, image: Any, **masks: Any) -> None:
        name = f"{self.counts[log]:04d}"
        self.counts[log] += 1
        self.save(f"{log}/images/{name}.jpg", image)
        with (self.folder / log / "poses.txt").open("a") as poses:
            print(f"1 0 0 {10 * self.counts['before']} 0 1 0 0 0 0 1 0", file=poses)
        for mask_folder, mask in masks.items():
            self.save(f"{mask_folder}/{name}.png", mask.astype(np.uint8))

    def save(self, name: str, image: Any) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(os.fspath(self.folder / name), image)


def read_image(path: Path, flags: int = 1) -> Any:
    image = cv2.imread(os.fspath(path), flags)
    if image is None:
        sys.exit(f"{path}: cannot be read")
    return image


def read_rows(path: Path, columns: int) -> list[list[int]]:
    with path.open(newline="") as file:
        return [[int(cell) for cell in row[:columns]] for row in list(csv.reader(file))[1:]]


def read_view(path: Path, x: int = 0, y: int = 0, boxes: Any = ()) -> View:
    image = read_image(path)
    passers = np.zeros(image.shape[:2], np.uint8)
    for left, top, right, bottom in boxes:
        passers[top:bottom, left:right] = UNKNOWN
    for left, top, right, bottom in boxes:  # The middle of a box is surely the thing.
        across, down = (right - left) // 6, (bottom - top) // 10
        passers[top + down : bottom - down, left + across : right - across] = YES
    return View(image, x, y, passers)


def lay_out(
    sprites: Sprites, count: int, height: int, width: int
) -> list[tuple[int, Any, int, int]]:
    """Things that do not touch, most of them on the ground at the bottom of the photo."""
    gap = 20
    taken = np.zeros((height + 2 * gap, width + 2 * gap), bool)
    things: list[tuple[int, Any, int, int]] = []
    for _ in range(20 * count):
        kind, sprite = sprites.draw()
        rows, columns = sprite.shape[:2]
        lift = sprites.rng.integers(80 if sprites.rng.random() < 0.65 else height - rows)
        x, y = int(sprites.rng.integers(width - columns)), int(height - rows - lift)
        if not taken[y : y + rows + 2 * gap, x : x + columns + 2 * gap].any():
            taken[y + gap : y + rows + gap, x + gap : x + columns + gap] = True
            things.append((kind, sprite, x, y))
        if len(things) == count:
            break
    return things


def furnish(views: list[View], sprites: Sprites, recipe: Recipe, jitter: bool) -> list[View]:
    """Gives one scene's views the same things, each of which is in about half of them."""
    rng, (height, width) = sprites.rng, views[0].image.shape[:2]
    things = lay_out(sprites, recipe.things, height, width)
    middle = np.median([(view.x, view.y) for view in views], axis=0)
    kinds = [0, *(thing[0] for thing in things), *[0] * (COVER - 1 - len(things)), len(KINDS)]
    furnished = []
    for view in views:
        image, numbers = view.image.copy(), np.zeros((height, width), np.uint8)
        for number, (_, sprite, x, y) in enumerate(things, 1):
            if rng.random() < 0.55:
                # The jitter stands for parallax, which a still pair has none of.
                at = np.array([x + view.x, y + view.y]) - middle + jitter * rng.normal(0, (6, 2))
                numbers[paste(image, sprite, int(at[0]), int(at[1]), rng)] = number
        if rng.random() < recipe.covered:
            numbers[paste(image, *sprites.cover(height, width), rng)] = COVER
        furnished.append(replace(view, image=image, numbers=numbers, kinds=kinds))
    return furnished


def masks_of(after: View, before: View, recipe: Recipe) -> dict[str, Any]:
    pasted, hidden = after.numbers > 0, after.numbers == COVER
    old = np.isin(after.numbers, np.unique(before.numbers)) & pasted & ~hidden
    truth = np.where(pasted, np.where(old, 0, YES), np.where(after.passers > 0, UNKNOWN, 0))
    shift = np.array([[1, 0, after.x - before.x], [0, 1, after.y - before.y]], float)
    size = pasted.shape[::-1]
    earlier = cv2.warpAffine(before.numbers, shift, size, flags=0, borderValue=COVER)
    unseen = earlier == COVER
    left = (earlier > 0) & ~np.isin(earlier, np.unique(after.numbers))
    left |= cv2.warpAffine(before.passers, shift, size, flags=0) > 0
    if recipe.compares_pixels:
        truth[(cv2.dilate(left.view(np.uint8), np.ones((15, 15))) > 0) & (truth == 0)] = UNKNOWN
    return {
        "truth": np.where(unseen, UNKNOWN, truth),
        "things": np.where(hidden, UNKNOWN, np.where(pasted, YES, after.passers)),
        "kinds": np.array(after.kinds)[after.numbers],
        "old": YES * (old & ~unseen),
        "left": YES * left,
    }


def add_scene(
    case: Case, views: list[View], sprites: Sprites, recipe: Recipe, still: bool = False
) -> None:
    """Each view is a place, and the next one or two are compared with it."""
    views = furnish(views, sprites, recipe, not still)
    for i, before in enumerate(views):
        case.add("before", before.image)
        for step in range(1, min(len(views), 3)):
            after = views[(i + step) % len(views)]
            case.add("after", after.image, **masks_of(after, before, recipe))


def seasons_scenes(data: Path, rng: Any) -> Iterator[tuple[str, list[View]]]:
    shifts, boxes = read_rows(data / "shifts.csv", 4), read_rows(data / "passers_by.csv", 6)
    for site in sorted({row[0] for row in shifts}):
        views: list[View] = []
        for _, visit, x, y in (row for row in shifts if row[0] == site):
            own = [box[2:] for box in boxes if box[:2] == [site, visit]]
            view = read_view(data / f"place{site}/visit{visit:02d}.jpg", x, y, own)
            if not any(np.array_equal(view.image, other.image) for other in views):
                views.append(view)
        for mirror in (False, True, False):
            for part in np.array_split(rng.permutation(len(views)), 3):
                scene = [views[i].mirrored() if mirror else views[i] for i in part]
                yield f"seasons-{site - 1}", scene


def route_scenes(data: Path) -> Iterator[tuple[str, list[View]]]:
    for pair, x, y in read_rows(data / "shifts.csv", 3):
        summer = read_view(data / f"season_00/{pair:03d}.jpg")
        winter = read_view(data / f"season_01/{pair:03d}.jpg", x, y)
        yield f"route-{pair // PAIRS_IN_ROUTE_SITE}", [summer, winter]
        yield f"route-{pair // PAIRS_IN_ROUTE_SITE}", [summer.mirrored(), winter.mirrored()]


def write_fixed(data: Path, out: Path) -> None:
    for site, reference in enumerate(sorted(data.glob("*/reference*.jpg"))):
        case = Case(out / f"fixed-{site}")
        case.add("before", read_image(reference))
        for photo in sorted(reference.parent.glob("query*.jpg")):
            case.add("after", read_image(photo), truth=read_image(photo.with_suffix(".png"), 0))


def write_street(data: Path, out: Path) -> None:
    masks = sorted(data.glob("mask/*.png"))
    for site, part in enumerate(np.array_split(np.arange(len(masks)), 5)):
        case = Case(out / f"street-{site}")
        for mask in (masks[i] for i in part):
            case.add("before", read_image(data / f"t1/{mask.stem}.jpg"))
            truth = YES * (read_image(mask, 0) > 127)
            case.add("after", read_image(data / f"t0/{mask.stem}.jpg"), truth=truth)


def main() -> None:
    if len(sys.argv) != 4 or sys.argv[3] not in RECIPES:
        sys.exit(__doc__)
    data, out, recipe = Path(sys.argv[1]), Path(sys.argv[2]), RECIPES[sys.argv[3]]
    out.mkdir(parents=True)
    cv2.setNumThreads(1)
    cutouts = {path.name: read_image(path, -1) for path in sorted(data.glob("cutouts/*.png"))}
    textures = [read_image(path) for path in sorted(data.glob("street/t1/*.jpg"))]
    sprites = Sprites(cutouts, textures, np.random.default_rng(0))
    cases: dict[str, Case] = {}
    for scenes in (seasons_scenes(data / "seasons", sprites.rng), route_scenes(data / "route")):
        for name, views in scenes:
            case = cases.setdefault(name, Case(out / name))
            add_scene(case, views, sprites, recipe)
            if recipe.compares_pixels and sprites.rng.random() < 0.25:
                add_scene(
                    case, [views[0], views[0].shaken(sprites.rng)], sprites, recipe, still=True
                )
    write_fixed(data / "fixed", out)
    write_street(data / "street", out)


if __name__ == "__main__":
    main()
