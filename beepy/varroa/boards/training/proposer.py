"""Fitting the proposer, which looks at every pixel and must miss nothing."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from beepy.progress import Progress
from beepy.varroa.boards.finding.views import PROPOSER_MITE, STRIDE
from beepy.varroa.boards.training import networks
from beepy.varroa.boards.training.camera import log_uniform
from beepy.varroa.boards.training.descent import descend, forward
from beepy.varroa.boards.training.scenes import Studio

_SIDE = 80
_CENTRES = np.arange(_SIDE // STRIDE) * STRIDE + (STRIDE - 1) / 2


def fit_proposer(studio: Studio, steps: int, progress: Progress) -> nn.Module:
    """Return a proposer fitted for ``steps`` batches."""
    net = networks.proposer()

    def loss() -> torch.Tensor:
        pixels, wanted = (
            torch.from_numpy(np.stack(a))
            for a in zip(*(example(studio) for _ in range(24)), strict=True)
        )
        given = forward(net, pixels)
        mite, counts = wanted[:, 0], wanted[:, 4]
        found = functional.binary_cross_entropy_with_logits(
            given[:, 0], mite, counts, reduction="sum"
        )
        placed = (given[:, 1:] - wanted[:, 1:4]).abs().sum(1) * ((mite > 0) | (counts == 0))
        return (found + 0.5 * placed.sum()) / 100

    return descend(net, loss, steps, 6e-3, progress)


def example(studio: Studio) -> tuple[np.ndarray, np.ndarray]:
    """Return a picture, and for each cell: mite or not, offset, octaves, and its weight."""
    rng = studio.rng
    length = log_uniform(rng, 7.5, 19)
    board, place = studio.real_mite() if rng.random() < 0.4 else studio.anywhere()
    place = place + rng.uniform(-2, 2, 2) * board.length
    scene = studio.scene(board, place, length, _SIDE)
    if rng.random() < 0.2:
        studio.mark(scene, *rng.uniform(0, _SIDE, 2))
    for x, y in rng.uniform(0, _SIDE, (rng.integers(4), 2)).tolist():
        if scene.is_free(x, y):
            scene.lay(studio.decoy(), x, y, length * log_uniform(rng, 0.5, 1.8))
    for _ in range(rng.integers(4)):
        x, y = rng.uniform(0, _SIDE, 2).tolist()
        if scene.mites and rng.random() < 0.25:  # Mites that touch.
            turn = rng.uniform(0, 7)
            x, y = scene.mites[-1][:2] + 0.9 * length * np.array([np.cos(turn), np.sin(turn)])
        if scene.is_free(x, y):
            scene.mites.append(scene.lay(studio.mite(), x, y, length * rng.uniform(0.9, 1.1)))
    wanted = np.zeros((5, len(_CENTRES), len(_CENTRES)), np.float32)
    wanted[4] = 1
    for x, y, size in scene.mites:
        dx, dy = np.meshgrid((x - _CENTRES) / STRIDE, (y - _CENTRES) / STRIDE)
        away = np.hypot(dx, dy)
        near = away < 1.1  # The cells around a mite's own may fire too, and point to it.
        wanted[1:3, near] = dx[near], dy[near]
        wanted[3, near] = np.log2(size / PROPOSER_MITE)
        wanted[4, near] = 0
        wanted[::4, np.maximum(abs(dx), abs(dy)) <= 0.5] = [[1], [3]]
    return studio.photograph(scene, _SIDE), wanted
