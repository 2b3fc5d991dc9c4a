"""Fitting the judge, which looks closely at each place that the proposer names."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from beepy.progress import Progress
from beepy.varroa.boards.finding.proposals import propose
from beepy.varroa.boards.finding.views import JUDGE_MITE, PATCH, WHITE
from beepy.varroa.boards.training.boards import Board
from beepy.varroa.boards.training.camera import log_uniform
from beepy.varroa.boards.training.descent import descend, forward
from beepy.varroa.boards.training.scenes import Studio

# Of a batch: real mites, mites laid on debris, real debris, drawn decoys.
_KINDS = np.repeat(["real", "laid", "debris", "decoy"], [10, 14, 32, 8])
# People miss mites and label crumbs. A label that the judge firmly denies then pulls no further.
_WRONG_LABELS = 0.03
# Debris that the judge believes in this firmly is mostly a mite without a label.
_UNLABELLED = 0.65


def fit_judge(
    net: nn.Module, studio: Studio, proposer: nn.Module, steps: int, progress: Progress
) -> nn.Module:
    """Fit a judge for ``steps`` batches, on debris that deceives the proposer."""
    debris, deceit = _deceptive_debris(studio, proposer)
    is_real = torch.from_numpy(np.isin(_KINDS, ["real", "debris"]))
    is_mite = torch.from_numpy(np.isin(_KINDS, ["real", "laid"]))
    wrong = _WRONG_LABELS * is_real[:, None]
    mites_at = [(board, place, board.length) for board, place in studio.real_mites]
    belief = np.ones(len(mites_at))

    def loss() -> torch.Tensor:
        # What deceived the judge when it was last shown is shown more often.
        odds = np.cumsum(0.02 + np.minimum(deceit, 0.4) * (deceit < _UNLABELLED))
        shown = [studio.pick(odds) for _ in range((_KINDS == "debris").sum())]
        # A labelled mite that never looks like one is shown less often.
        odds = np.cumsum(studio.mite_odds * np.clip(belief, 0.12, 0.6))
        mites = [studio.pick(odds) for _ in range((_KINDS == "real").sum())]
        real = iter([mites_at[index] for index in mites] + [debris[index] for index in shown])
        examples = [
            example(studio, k, next(real) if r else None)
            for k, r in zip(_KINDS, is_real, strict=True)
        ]
        given = forward(net, torch.from_numpy(np.stack([pixels for pixels, _ in examples])))
        seen = given[:, 0].detach().mean(1).sigmoid().numpy()
        deceit[shown] = (deceit[shown] + seen[_KINDS == "debris"]) / 2
        belief[mites] = 0.8 * belief[mites] + 0.2 * seen[_KINDS == "real"]
        right = functional.logsigmoid(torch.where(is_mite[:, None], given[:, 0], -given[:, 0]))
        agreement = torch.logaddexp(wrong.log(), right + (1 - 2 * wrong).log())
        octaves = torch.tensor([[octaves] * 2 for _, octaves in examples], dtype=torch.float32)
        sized = functional.smooth_l1_loss(given[is_mite, 1], octaves[is_mite], beta=0.1)
        return 0.5 * sized - agreement.mean()

    return descend(net, loss, steps, 7e-4, progress)


def _deceptive_debris(
    studio: Studio, proposer: nn.Module
) -> tuple[list[tuple[Board, np.ndarray, float]], np.ndarray]:
    """Return the proposer's false mites, also at the wrong scales that a search has to try."""

    @torch.no_grad()
    def run(pixels: np.ndarray) -> np.ndarray:
        return forward(proposer, torch.from_numpy(pixels)).numpy()

    debris, logits = [], []
    for board in studio.boards:
        for length, least in (board.length, -4), (board.length / 2, -2), (board.length * 2, -3):
            for x, y, size, logit in propose(run, board.pyramid, length) if length > 9 else ():
                away = np.hypot(*(board.mites - (x, y)).T).min(initial=np.inf)
                if logit > least and away > 0.6 * board.length:
                    # A search judges a place at its own size, and at that of the picture's mites.
                    for shown in {size, board.length} if length == board.length else {size}:
                        debris.append((board, np.array([x, y]), shown))
                        logits.append(logit)
    return debris, 0.5 / (1 + np.exp(-np.array(logits)))


def example(
    studio: Studio, kind: str, real: tuple[Board, np.ndarray, float] | None
) -> tuple[np.ndarray, float]:
    """Return a patch, and by how many octaves the thing in its middle exceeds the usual length."""
    rng = studio.rng
    if real:
        board, place, size = real
    else:
        board, place = studio.real_mite() if rng.random() < 0.1 else studio.anywhere()
        size = board.length
    side = round(log_uniform(rng, 17, 52))  # What the camera gave of this patch.
    usual = side * JUDGE_MITE / PATCH
    length = usual * 2 ** np.clip(rng.normal(0, 0.17), -0.45, 0.45)
    place = place + rng.normal(0, 0.04, 2) * size
    if kind in ("laid", "decoy"):
        while np.hypot(*(board.mites - place).T).min(initial=np.inf) < 0.8 * board.length:
            place = place + rng.normal(0, 0.5, 2) * size
    scene = studio.scene(board, place, length * board.length / size, side)
    x, y = ((side - 1) / 2 + rng.normal(0, 0.04, 2) * length).tolist()
    if not real and rng.random() < 0.3:
        studio.strew(scene, 1)
    if rng.random() < 0.08:
        studio.mark(scene, *(rng.normal((x, y), 0.3 * length)))
    for _ in range(rng.poisson(0.45)):  # Neighbours, which must neither help nor harm.
        turn, away = rng.uniform(0, 7), rng.uniform(0.68, 1.15) * length
        sprite = studio.mite() if rng.random() < 0.6 else studio.decoy()
        scene.lay(sprite, x + away * np.cos(turn), y + away * np.sin(turn), length)
    if kind == "laid":
        length = scene.lay(studio.mite(), x, y, length)[2]
    elif kind == "decoy" and rng.random() < 0.12:
        scene.lay(
            studio.mite(),
            x,
            y,
            usual * rng.choice([rng.uniform(0.35, 0.6), rng.uniform(1.75, 2.5)]),
        )
    elif kind == "decoy":
        scene.lay(studio.decoy(), x, y, length * rng.uniform(0.8, 1.15))
    if rng.random() < 0.3:
        studio.strew(scene, 0.3)
    pixels = studio.photograph(scene, PATCH)
    if rng.random() < 0.06:  # The picture ends here.
        pixels[round(PATCH / 2 + rng.uniform(0.1, 0.7) * JUDGE_MITE) :] = WHITE
        pixels = np.rot90(pixels, int(rng.integers(4)))
    return pixels[:, :: rng.choice([-1, 1])], float(np.log2(length / usual))
