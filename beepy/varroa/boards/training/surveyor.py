"""Fitting the surveyor, which tells debris from other things, and the scale from the crumbs."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import nn

from beepy.progress import Progress
from beepy.varroa.boards.finding.views import TILE, TILE_MITES, WHITE, Pyramid
from beepy.varroa.boards.training.camera import log_uniform
from beepy.varroa.boards.training.descent import descend, forward
from beepy.varroa.boards.training.scenes import Scene, Studio

_NO_DEBRIS = np.eye(len(TILE_MITES) + 1, dtype=np.float32)[-1]


def fit_surveyor(
    net: nn.Module, studio: Studio, others: Sequence[np.ndarray], steps: int, progress: Progress
) -> nn.Module:
    """Fit a surveyor for ``steps`` batches. ``others`` are pictures of no board."""
    rng = studio.rng
    drawn = [Pyramid(_something_else(rng)) for _ in range(max(4, steps // 4))]
    elsewhere = [drawn, drawn, [Pyramid(picture) for picture in others] or drawn]

    def loss() -> torch.Tensor:
        examples = [*(_debris(studio) for _ in range(21)), _crumbs(studio), _crumbs(studio)]
        examples += [_other(studio, kind[rng.integers(len(kind))]) for kind in elsewhere * 3]
        pixels, wanted = (torch.from_numpy(np.stack(a)) for a in zip(*examples, strict=True))
        given = forward(net, pixels).log_softmax(1)
        # A photo without mites has no known scale, and shows only what debris is.
        some_size = given[:, :-1].logsumexp(1) * (1 - wanted.sum(1))
        return -((given * wanted).sum(1) + some_size).mean()

    return descend(net, loss, steps, 1e-3, progress)


def _debris(studio: Studio) -> tuple[np.ndarray, np.ndarray]:
    rng = studio.rng
    board, place = studio.anywhere()
    length = log_uniform(rng, TILE_MITES[0], TILE_MITES[-1])
    # Boards differ in how fine their debris is, and nothing but the crumbs may tell the scale.
    scene = studio.scene(board, place, length * 2 ** rng.normal(0, 0.2), TILE)
    for x, y in rng.uniform(0, TILE, (rng.poisson(0.4), 2)).tolist():
        scene.lay(studio.mite(), x, y, length)
    if rng.random() < 0.3:
        scene.pixels = cv2.GaussianBlur(scene.pixels, (0, 0), rng.uniform(0.02, 0.3) * length)
    near = np.maximum(1 - 2 * abs(np.log2(TILE_MITES / length)), 0)
    return studio.photograph(scene, TILE), np.append(near * board.measured, 0).astype(np.float32)


def _crumbs(studio: Studio) -> tuple[np.ndarray, np.ndarray]:
    """Draw debris of no known scale, so that being drawn tells nothing."""
    rng, scene = studio.rng, Scene(np.ones((TILE, TILE, 3), np.float32), 12)
    usual = log_uniform(rng, 2.5, 9)
    for x, y in rng.uniform(0, TILE, (round(log_uniform(rng, 5, 70)), 2)).tolist():
        crumb = studio.decoy().copy()
        wax = rng.uniform(0.6, 1) * np.array([1, 0.8, 0.45]) ** rng.uniform(0.5, 1.8)
        crumb[..., :3] += rng.uniform(0.6, 1) * (wax * crumb[..., 3:] - crumb[..., :3])
        scene.lay(crumb, x, y, usual * rng.lognormal(0, 0.5))
    return studio.photograph(scene, TILE), np.zeros_like(_NO_DEBRIS)


def _other(studio: Studio, pyramid: Pyramid) -> tuple[np.ndarray, np.ndarray]:
    rng = studio.rng
    extent = np.array(pyramid.levels[0].shape[1::-1])
    step = log_uniform(rng, 0.6, max(1, extent.max() / TILE))
    pixels = pyramid.cut(rng.uniform(0.1, 0.9, 2) * extent, step, TILE, rng.uniform(0, 7))
    return studio.photograph(Scene(pixels.astype(np.float32) / WHITE, 12), TILE), _NO_DEBRIS


def _something_else(rng: Generator, side: int = 320) -> np.ndarray:
    """Draw overlapping shapes, which have the statistics of everyday photos, or lines, or print."""
    # Half of them have the colours of debris, so that colour tells nothing.
    hue = rng.uniform(30, 230, 3) if rng.random() < 0.5 else rng.normal((190, 130, 70), 20)
    palette = hue.mean() + (hue - hue.mean()) * rng.random() + rng.normal(0, 45, (12, 1))
    palette = np.clip(palette + rng.normal(0, log_uniform(rng, 3, 50), (12, 3)), 0, 255)
    kind = rng.choice(["shapes", "lines", "print", "texture"], p=[0.4, 0.15, 0.25, 0.2])
    ground = (
        palette[0] if kind in ("shapes", "texture") else rng.uniform(170, 240) + rng.normal(0, 6, 3)
    )
    picture = np.full((side, side, 3), np.clip(ground, 0, 255), np.uint8)
    if kind == "shapes":
        for _ in range(int(log_uniform(rng, 10, 1500))):
            centre, size = rng.uniform(0, side, 2), min(5 / rng.random() ** 0.7, 150)
            colour = palette[rng.integers(12)].tolist()
            if rng.random() < 0.5:
                axes = size * np.array([2, rng.uniform(0.1, 2)])
                cv2.ellipse(
                    picture,
                    (centre.tolist(), axes.tolist(), rng.uniform(0, 180)),
                    colour,
                    -1,
                    cv2.LINE_AA,
                )
            else:
                corners = rng.normal(centre, size, (4, 2)).astype(np.int32)
                cv2.fillPoly(picture, [corners], colour, cv2.LINE_AA)
    elif kind == "lines":
        for _ in range(rng.integers(2, 30)):
            path = rng.uniform(0, side, 2) + np.cumsum(
                rng.normal(rng.normal(0, 20, 2), 12, (8, 2)), 0
            )
            cv2.polylines(
                picture,
                [path.astype(np.int32)],
                False,
                (palette[1] / 2).tolist(),
                int(rng.integers(1, 4)),
                cv2.LINE_AA,
            )
        for centre in rng.uniform(0, side, (int(log_uniform(rng, 1, 200)), 2)):  # Grey dust.
            speck = (centre.tolist(), rng.uniform(0.5, 3, 2).tolist(), 0)
            cv2.ellipse(picture, speck, (rng.uniform(40, 170),) * 3, -1, cv2.LINE_AA)
    elif kind == "print":
        height = round(log_uniform(rng, 9, 100))
        ink, weight = (
            (palette[1] * rng.uniform(0, 0.4)).tolist(),
            1 + int(height / 12 * rng.random()),
        )
        for y in range(height, side, round(height * rng.uniform(1, 2))):
            text = "".join(map(chr, np.maximum(rng.integers(10, 123, 70), 32)))
            font = int(rng.integers(8))
            cv2.putText(picture, text, (0, y), font, height / 35, ink, weight, cv2.LINE_AA)
    grain = np.zeros((side, side), np.float32)
    strength = log_uniform(rng, 0.3, 18 if kind in ("shapes", "texture") else 3)
    for cells in 5, 20, 60, 160:
        coarse = rng.standard_normal((cells, int(cells * log_uniform(rng, 0.3, 1)) + 1), np.float32)
        grain += rng.uniform(0, strength) * cv2.resize(
            coarse, (side, side), interpolation=cv2.INTER_CUBIC
        )
    picture = np.clip(picture + grain[..., None], 0, 255).astype(np.uint8)
    return (
        _combed(rng, picture) if kind in ("shapes", "texture") and rng.random() < 0.6 else picture
    )


def _combed(rng: Generator, picture: np.ndarray) -> np.ndarray:
    """Give a picture the fibres of fur, grass, wood or cloth, and bend it."""
    side = len(picture)
    cells = round(log_uniform(rng, 60, side)), round(log_uniform(rng, 8, 60))
    fibres = cv2.resize(rng.standard_normal(cells, np.float32), (side, side))
    lit = picture * np.exp(log_uniform(rng, 0.05, 0.5) * fibres)[..., None]
    knots = round(log_uniform(rng, 3, 30))
    bends = rng.standard_normal((knots, knots, 2), np.float32) * (0.25 * side / knots)
    places = np.indices((side, side), np.float32).T + cv2.resize(
        bends, (side, side), interpolation=cv2.INTER_CUBIC
    )
    x, y = cv2.split(places)
    bent = cv2.remap(lit, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return bent.clip(0, 255).astype(np.uint8)
