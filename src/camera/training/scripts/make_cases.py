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
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from sprites import KINDS, Sprites, cv2, paste

YES, UNKNOWN = 255, 128
PAIRS_IN_ROUTE_SITE = 10
GROUND = 60  # How many rows of ground the photos show, at their bottom.
VISIBLE = 12  # Grey levels by which a pasted thing must alter the photo.
COVER = 11  # The number, among a photo's things, of one that hides much of the view.


@dataclass
class Recipe:
    things: int  # In a scene.
    kinds: tuple[float, ...]  # The share of each, in the order of KINDS.
    present: float  # The chance that a view shows a thing of its scene.
    grounded: float  # The share of the things that stand at the bottom of the photo.
    parallax: tuple[float, float] = (0, 0)  # How far a thing moves between views, in pixels.
    margin: int = 0  # Pixels at each side that stay free.
    covered: float = 0  # The share of the photos that get a cover.
    replaced: float = 0  # The chance that a view which lacks a thing has another in its place.
    camouflaged: int = 0  # How many of the things have the colour of their background.
    rounds: int = 1  # How often each scene is furnished.
    compares_pixels: bool = False  # Such a model needs still pairs, and judges both ways round.


VARIED = (0.34, 0.18, 0.14, 0.07, 0.05, 0.06, 0.06, 0.05, 0.05)
MOSTLY_CUTOUTS = (0.56, 0.28, 0.04, 0.02, 0.02, 0.02, 0.02, 0.02, 0.02)

# The network's time goes by photos, so `learned` gets few and crowded ones. `cells` judges by what
# is rare in a photo and calibrates to how common changes are, so it gets many with few changes.
RECIPES = {
    "learned": Recipe(
        10, VARIED, present=0.55, grounded=0.65, parallax=(6, 2), covered=0.1, replaced=0.08
    ),
    "cells": Recipe(
        2,
        MOSTLY_CUTOUTS,
        present=0.8,
        grounded=1,
        parallax=(2, 1),
        margin=60,
        rounds=3,
        compares_pixels=True,
    ),
}
STILL = Recipe(3, VARIED, present=0.55, grounded=0, camouflaged=1, compares_pixels=True)


@dataclass
class View:
    """A photo, and where it has the site's origin."""

    image: Any
    x: int = 0
    y: int = 0
    passers: Any = None  # A mask of boxes around real things that come and go.
    numbers: Any = None  # Which pasted thing each pixel shows, from 1.
    kinds: list[int] = field(default_factory=list)  # For each number.
    faint: list[int] = field(default_factory=list)  # The numbers of those that hardly show.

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


def read_boxes(path: Path, photo: tuple[int, int]) -> list[tuple[str, list[int]]]:
    """The kind and the corners of each box in one photo."""
    with path.open(newline="") as file:
        rows = list(csv.reader(file))[1:]
    own = (row for row in rows if (int(row[0]), int(row[1])) == photo)
    return [(row[6], [int(cell) for cell in row[2:6]]) for row in own]


def read_view(path: Path, x: int, y: int, boxes: list[tuple[str, list[int]]]) -> View:
    image = read_image(path)
    passers = np.zeros(image.shape[:2], np.uint8)
    for _, (left, top, right, bottom) in boxes:
        passers[top:bottom, left:right] = UNKNOWN
    # The middle of a person's or a vehicle's box is surely a thing. That of a felled tree is not.
    for left, top, right, bottom in (box for kind, box in boxes if kind in ("person", "vehicle")):
        across, down = (right - left) // 6, (bottom - top) // 10
        passers[top + down : bottom - down, left + across : right - across] = YES
    return View(image, x, y, passers)


def lay_out(
    sprites: Sprites, recipe: Recipe, height: int, width: int
) -> list[tuple[int, Any, int, int]]:
    """Things that do not touch, most of them on the ground at the bottom of the photo."""
    gap = 20
    taken = np.zeros((height + 2 * gap, width + 2 * gap), bool)
    things: list[tuple[int, Any, int, int]] = []
    for _ in range(20 * recipe.things):
        kind, sprite = sprites.draw(recipe.kinds)
        rows, columns = sprite.shape[:2]
        lift = sprites.rng.integers(
            GROUND if sprites.rng.random() < recipe.grounded else height - rows
        )
        x = int(sprites.rng.integers(recipe.margin, width - columns - recipe.margin))
        y = int(height - rows - lift)
        if not taken[y : y + rows + 2 * gap, x : x + columns + 2 * gap].any():
            taken[y + gap : y + rows + gap, x + gap : x + columns + gap] = True
            things.append((kind, sprite, x, y))
        if len(things) == recipe.things:
            break
    return things


def substitute(
    thing: tuple[int, Any, int, int], sprites: Sprites, recipe: Recipe
) -> tuple[int, Any, int, int]:
    """A thing of another kind that stands on the same spot."""
    old_kind, old, x, y = thing
    kind, sprite = old_kind, old
    while kind == old_kind:
        kind, sprite = sprites.draw(recipe.kinds)
    return kind, sprite, x + (old.shape[1] - sprite.shape[1]) // 2, y + len(old) - len(sprite)


def furnish(views: list[View], sprites: Sprites, recipe: Recipe) -> list[View]:
    """Gives one scene's views the same things, each of which is missing from some."""
    rng, (height, width) = sprites.rng, views[0].image.shape[:2]
    things = lay_out(sprites, recipe, height, width)
    middle = np.median([(view.x, view.y) for view in views], axis=0)
    kinds = [0, *(thing[0] for thing in things), *[0] * (COVER - 1 - len(things)), len(KINDS)]
    substitutes = [substitute(thing, sprites, recipe) for thing in things if recipe.replaced]
    kinds += [thing[0] for thing in substitutes]
    numbered = dict(enumerate(things, 1)) | dict(enumerate(substitutes, COVER + 1))
    furnished = []
    for view in views:
        image, numbers = view.image.copy(), np.zeros((height, width), np.uint8)
        for spot in range(1, len(things) + 1):
            chance = rng.random()
            if chance < recipe.present + (1 - recipe.present) * recipe.replaced:
                number = spot if chance < recipe.present else COVER + spot
                _, sprite, x, y = numbered[number]
                at = np.array([x + view.x, y + view.y]) - middle + rng.normal(0, recipe.parallax)
                camouflaged = number <= recipe.camouflaged
                numbers[paste(image, sprite, int(at[0]), int(at[1]), rng, camouflaged)] = number
        if rng.random() < recipe.covered:
            numbers[paste(image, *sprites.cover(height, width), rng)] = COVER
        contrast = cv2.absdiff(image, view.image)
        faint = [n for n in np.unique(numbers)[1:] if contrast[numbers == n].mean() < VISIBLE]
        furnished.append(replace(view, image=image, numbers=numbers, kinds=kinds, faint=faint))
    return furnished


def masks_of(after: View, before: View, recipe: Recipe) -> dict[str, Any]:
    pasted, hidden = after.numbers > 0, after.numbers == COVER
    old = np.isin(after.numbers, np.unique(before.numbers)) & pasted & ~hidden
    shift = np.array([[1, 0, after.x - before.x], [0, 1, after.y - before.y]], float)
    size = pasted.shape[::-1]
    earlier = cv2.warpAffine(before.numbers, shift, size, flags=0, borderValue=COVER)
    unseen = earlier == COVER
    left = (earlier > 0) & ~np.isin(earlier, np.unique(after.numbers))
    left |= cv2.warpAffine(before.passers, shift, size, flags=0) > 0
    near_left = cv2.dilate(left.view(np.uint8), np.ones((15, 15))) > 0
    # A real thing is surely new only where the earlier photo has none: it may be a parked car.
    # Its box is too rough a label for pixels.
    unsure = near_left | recipe.compares_pixels
    passers = np.where(unsure, np.minimum(after.passers, UNKNOWN), after.passers)
    truth = np.where(pasted, np.where(old, 0, YES), passers)
    truth[np.isin(after.numbers, after.faint) & ~old] = UNKNOWN
    if recipe.compares_pixels:
        truth[near_left & (truth == 0)] = UNKNOWN
    return {
        "truth": np.where(unseen, UNKNOWN, truth),
        "things": np.where(hidden, UNKNOWN, np.where(pasted, YES, after.passers)),
        "kinds": np.array(after.kinds)[after.numbers],
        "old": YES * (old & ~unseen),
        "left": YES * left,
    }


def add_scene(case: Case, views: list[View], sprites: Sprites, recipe: Recipe) -> None:
    """Each view is a place, and the next one or two are compared with it."""
    views = furnish(views, sprites, recipe)
    for i, before in enumerate(views):
        case.add("before", before.image)
        for step in range(1, min(len(views), 3)):
            after = views[(i + step) % len(views)]
            case.add("after", after.image, **masks_of(after, before, recipe))


def seasons_scenes(data: Path, rng: Any) -> Iterator[tuple[str, list[View]]]:
    shifts = read_rows(data / "shifts.csv", 4)
    for site in sorted({row[0] for row in shifts}):
        views: list[View] = []
        for _, visit, x, y in (row for row in shifts if row[0] == site):
            boxes = read_boxes(data / "passers_by.csv", (site, visit))
            view = read_view(data / f"place{site}/visit{visit:02d}.jpg", x, y, boxes)
            if not any(np.array_equal(view.image, other.image) for other in views):
                views.append(view)
        for mirror in (False, True, False):
            for part in np.array_split(rng.permutation(len(views)), 3):
                scene = [views[i].mirrored() if mirror else views[i] for i in part]
                yield f"seasons-{site - 1}", scene


def route_scenes(data: Path) -> Iterator[tuple[str, list[View]]]:
    def view(season: int, pair: int, x: int = 0, y: int = 0) -> View:
        boxes = read_boxes(Path(__file__).with_name("route_passers_by.csv"), (season, pair))
        return read_view(data / f"season_{season:02d}/{pair:03d}.jpg", x, y, boxes)

    for pair, x, y in read_rows(data / "shifts.csv", 3):
        summer, winter = view(0, pair), view(1, pair, x, y)
        yield f"route-{pair // PAIRS_IN_ROUTE_SITE}", [summer, winter]
        yield f"route-{pair // PAIRS_IN_ROUTE_SITE}", [summer.mirrored(), winter.mirrored()]


def all_scenes(data: Path, rng: Any) -> Iterator[tuple[str, list[View]]]:
    return chain(seasons_scenes(data / "seasons", rng), route_scenes(data / "route"))


def write_still(data: Path, out: Path, sprites: Sprites) -> None:
    """Pairs of one photo against a shaken copy of itself, from every third scene."""
    cases: dict[str, Case] = {}
    for name, views in islice(all_scenes(data, sprites.rng), 0, None, 3):
        case = cases.setdefault(name[-1], Case(out / f"still-{name[-1]}"))
        add_scene(case, [views[0], views[0].shaken(sprites.rng)], sprites, STILL)


def write_fixed(data: Path, out: Path) -> None:
    for site, reference in enumerate(sorted(data.glob("*/reference*.jpg"))):
        case = Case(out / f"fixed-{site}")
        case.add("before", read_image(reference))
        for photo in sorted(reference.parent.glob("query*.jpg")):
            case.add("after", read_image(photo), truth=read_image(photo.with_suffix(".png"), 0))


def write_street(data: Path, out: Path, recipe: Recipe) -> None:
    """`cells` judges each pair both ways round, so it must learn from both."""
    orders = [("t1", "t0"), ("t0", "t1")] if recipe.compares_pixels else [("t1", "t0")]
    masks = sorted(data.glob("mask/*.png"))
    for site, part in enumerate(np.array_split(np.arange(len(masks)), 5)):
        case = Case(out / f"street-{site}")
        for mask in (masks[i] for i in part):
            truth = YES * (read_image(mask, 0) > 127)
            for before, after in orders:
                case.add("before", read_image(data / before / f"{mask.stem}.jpg"))
                case.add("after", read_image(data / after / f"{mask.stem}.jpg"), truth=truth)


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
    for _ in range(recipe.rounds):
        for name, views in all_scenes(data, sprites.rng):
            add_scene(cases.setdefault(name, Case(out / name)), views, sprites, recipe)
    if recipe.compares_pixels:
        write_still(data, out, Sprites(cutouts, textures, np.random.default_rng(1)))
    write_fixed(data / "fixed", out)
    write_street(data / "street", out, recipe)


if __name__ == "__main__":
    main()
