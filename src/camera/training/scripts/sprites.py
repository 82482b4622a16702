"""Things to paste into photos: cut-out people and cars, and drawn things of many shapes."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np

cv2: Any = importlib.import_module("cv2")  # Only these scripts need it, so it has no stubs here.

KINDS = ("person", "car", "scrap", "crate", "cone", "barrel", "sack", "sign", "barrier", "cover")
SIDE = 128  # Of the square on which a thing is drawn.

Part = tuple[Any, float]  # An outline in shares of the square, and how bright its paint is.


def block(left: float, top: float, right: float, bottom: float) -> Any:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def oval(x: float, y: float, across: float, down: float, corners: int = 24) -> Any:
    turn = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    return np.stack([x + across * np.sin(turn), y + down * np.cos(turn)], axis=1)


def parts_of(kind: str, rng: Any) -> list[Part]:
    a, b = rng.uniform(0.5, 0.85), rng.uniform(0.08, 0.2)
    band = rng.choice([0.4, 1.8])
    shapes: dict[str, list[Part]] = {
        "crate": [
            (block(0, b, a, 1), 1),
            ([(a, b), (1, 0), (1, 1 - b), (a, 1)], 0.6),
            ([(0, b), (1 - a, 0), (1, 0), (a, b)], 1.35),
        ],
        "cone": [
            ([(0.44, 0), (0.56, 0), (0.85, 0.92), (0.15, 0.92)], 1),
            ([(0.35, 0.3), (0.65, 0.3), (0.71, 0.5), (0.29, 0.5)], band),
            (block(0, 0.9, 1, 1), 0.6),
        ],
        "barrel": [
            (block(0, b / 2, 1, 0.93), 1),
            (oval(0.5, 0.93, 0.5, 0.07), 1),
            (block(0, a - 0.2, 1, a - 0.15), band),
            (oval(0.5, b / 2, 0.5, b / 2), 1.3),
        ],
        "sack": [
            (oval(0.5, 0.6, 0.5, 0.4, 11) + rng.normal(0, 0.04, (11, 2)), 1),
            (oval(a - 0.15, 0.2, b, 0.2, 7), 0.8),
        ],
        "sign": [
            (block(0.44, 0.3, 0.56, 1), 0.5),
            (oval(0.5, 0.27, 0.5, 0.27, rng.choice([3, 4, 24])), 1),
            (oval(0.5, 0.27, 0.2, 0.1), band),
        ],
        "barrier": [
            *((block(x, 0, x + 0.1, 1), 0.6) for x in (0.05, 0.85)),
            *((block(0, y, 1, y + b + 0.08), 1) for y in (0.05, 0.5)),
            *((block(x, 0.05, x + 0.12, b + 0.13), band) for x in (0.15, 0.45, 0.75)),
        ],
    }
    return shapes[kind]


class Sprites:
    """Draws BGRA floats, with an alpha from 0 to 255."""

    def __init__(self, cutouts: dict[str, Any], textures: list[Any], rng: Any) -> None:
        self.cutouts: dict[str, list[Any]] = {"person": [], "car": []}
        for name, image in cutouts.items():
            self.cutouts["car" if "highway" in name.lower() else "person"].append(image)
        self.textures, self.rng = textures, rng

    def draw(self, shares: tuple[float, ...]) -> tuple[int, Any]:
        """A kind, counted from 1, and a thing of it."""
        kind = int(self.rng.choice(len(shares), p=shares))
        height = np.exp(self.rng.uniform(np.log(36), np.log(170)))
        if choices := self.cutouts.get(KINDS[kind]):
            image = choices[self.rng.integers(len(choices))].astype(np.float32)
            height = min(height, 1.6 * len(image))
            width = height * image.shape[1] / len(image) * self.rng.uniform(0.85, 1.2)
            image[..., :3] *= self.rng.uniform(0.85, 1.15, 3)
        else:
            image = self.scrap(SIDE) if KINDS[kind] == "scrap" else self.solid(KINDS[kind])
            width = height * np.exp(self.rng.uniform(-0.7, 0.3))
        size = (int(min(width, 240)), int(height))
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        return kind + 1, image[:, :: self.rng.choice([1, -1])]

    def cover(self, height: int, width: int) -> tuple[Any, int, int]:
        """Something that hides up to half of a photo from one of its sides, and its corner."""
        image = self.scrap(int(self.rng.integers(8, SIDE)))
        image[..., 3] = 255
        if self.rng.random() < 0.4:
            image[..., :3] = self.rng.uniform(10, 140) + self.rng.normal(0, 12, 3)
        area = self.rng.uniform(0.15, 0.55)
        across = self.rng.uniform(area, 1.3)
        size = (int(width * min(across, 1)), int(height * min(area / min(across, 1), 1)))
        x = self.rng.choice([0, width - size[0]])
        return cv2.resize(image, size), x, self.rng.choice([0, height - size[1]], p=(0.2, 0.8))

    def texture(self, side: int) -> Any:
        photo = self.textures[self.rng.integers(len(self.textures))]
        y, x = (self.rng.integers(extent - side) for extent in photo.shape[:2])
        piece = cv2.resize(photo[y : y + side, x : x + side], (SIDE, SIDE)).astype(np.float32)
        return piece - piece.mean(axis=(0, 1))

    def paint(self) -> Any:
        return np.clip(self.rng.uniform(45, 190) + self.rng.normal(0, 30, 3), 10, 255)

    def scrap(self, side: int) -> Any:
        """A convex piece of another photo."""
        alpha = np.zeros((SIDE, SIDE), np.float32)
        corners = self.rng.integers(SIDE, size=(14, 2)).astype(np.int32)
        cv2.fillConvexPoly(alpha, cv2.convexHull(corners), 255)
        return np.dstack([self.texture(side) + self.paint(), alpha]).astype(np.float32)

    def solid(self, kind: str) -> Any:
        image, paint = np.zeros((SIDE, SIDE, 4), np.float32), self.paint()
        image[..., :3] = paint
        for outline, brightness in parts_of(kind, self.rng):
            corners = np.rint(np.array(outline) * (SIDE - 1)).astype(np.int32)
            cv2.fillPoly(image, [corners], (*(paint * brightness), 255))
        light = np.cos(np.linspace(-1, 1, SIDE) + self.rng.uniform(-0.5, 0.5))[:, None]
        image[..., :3] *= 0.6 + 0.45 * light
        image[..., :3] += self.rng.uniform(0.05, 0.4) * self.texture(SIDE // 2)
        return image


def with_contrast_of(surroundings: Any, colour: Any, mask: Any) -> Any:
    """Moves a thing's contrast halfway to that of its surroundings."""
    centre = colour[mask].mean(axis=0)
    ratio = surroundings.mean(axis=2).std() / max(colour[mask].mean(axis=1).std(), 1)
    return centre + (colour - centre) * np.clip(np.sqrt(ratio), 0.7, 1.4)


def paste(image: Any, sprite: Any, x: int, y: int, rng: Any, camouflaged: bool = False) -> Any:
    """Blends a sprite into the image in the light of its surroundings, and returns its mask."""
    shift = np.array([[1, 0, x], [0, 1, y]], float)
    layer = cv2.warpAffine(np.ascontiguousarray(sprite), shift, image.shape[1::-1], flags=0)
    mask = layer[..., 3] > 127
    if not mask.any():
        return mask
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    near = np.s_[max(top - 40, 0) : top + height + 40, max(left - 40, 0) : left + width + 40]
    light = (image[near].mean(axis=(0, 1)) / 128) ** rng.uniform(0.85, 1) * rng.uniform(0.8, 1.2)
    colour = with_contrast_of(image[near], layer[near][..., :3] * light, mask[near])
    if camouflaged:  # Nearly plain, in the mean colour of what it hides.
        colour = image[mask].mean(axis=0) + 0.2 * (colour - colour[mask[near]].mean(axis=0))
    colour = np.clip(colour + rng.normal(0, 1.5, colour.shape), 0, 255)
    soft = cv2.GaussianBlur(mask[near].astype(np.float32), (0, 0), rng.uniform(0.6, 1.2))
    alpha = (np.clip(2 * soft - 0.8, 0, 1) * mask[near])[..., None]
    image[near] = np.rint(alpha * colour + (1 - alpha) * image[near])
    return mask
