"""Squares of real boards with more laid on them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator

from beepy.varroa.boards.finding.views import WHITE
from beepy.varroa.boards.training import drawing
from beepy.varroa.boards.training.boards import Board, outline
from beepy.varroa.boards.training.camera import hidden_share, photograph

_INKS = np.array(
    [(0.1, 0.15, 0.55), (0.08, 0.08, 0.1), (0.75, 0.12, 0.12), (0.1, 0.45, 0.25), (0.45,) * 3]
)


@dataclass
class Scene:
    """A square in which the board is 1, and its mites as x, y and length."""

    pixels: np.ndarray
    length: float
    mites: list[tuple[float, float, float]] = field(default_factory=list)

    def lay(
        self, sprite: np.ndarray, x: float, y: float, length: float
    ) -> tuple[float, float, float]:
        """Lay a sprite near a place, and return where it lies and how long it is."""
        side = max(2, round(length * drawing.SIDE / drawing.LENGTH))
        left, top = round(x - (side - 1) / 2), round(y - (side - 1) / 2)
        under = self.pixels[max(top, 0) : max(top + side, 0), max(left, 0) : max(left + side, 0)]
        while len(sprite) >= 1.6 * side:
            sprite = cv2.resize(sprite, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        over = cv2.resize(sprite, (side, side))[max(-top, 0) :, max(-left, 0) :]
        over = over[: under.shape[0], : under.shape[1]]
        under *= 1 - over[..., 3:]
        under += over[..., :3]
        return left + (side - 1) / 2, top + (side - 1) / 2, side * drawing.LENGTH / drawing.SIDE

    def is_free(self, x: float, y: float) -> bool:
        """Return whether something can lie here without hiding a mite."""
        return all(
            (x - a) ** 2 + (y - b) ** 2 > (0.75 * self.length) ** 2 for a, b, _ in self.mites
        )


class Studio:
    """Makes scenes from labelled boards."""

    def __init__(self, boards: Sequence[Board], rng: Generator, sprites: int) -> None:
        self.boards, self.rng = boards, rng
        self.real_mites = [(board, place) for board in boards for place in board.mites]
        self._mites = [drawing.drawn_mite(rng) for _ in range(sprites)]
        self._decoys = [drawing.drawn_decoy(rng) for _ in range(sprites)]
        # One crowded photo must not stand for all, so a photo counts by the root of what it has.
        counts = Counter(board.photo for board, _ in self.real_mites)
        self.mite_odds = np.array([counts[board.photo] ** -0.5 for board, _ in self.real_mites])
        self._board_odds = np.cumsum([(b.extent.prod() / b.length**2) ** 0.8 for b in boards])
        for _ in range(sprites):
            board, place = self.real_mite()
            step, turn = board.length / drawing.LENGTH, rng.uniform(0, 7)
            patch = board.pyramid.cut(place, step, drawing.SIDE, turn)
            if (found := outline(patch)) and abs(found[1] / drawing.LENGTH - 1) < 0.15:
                self._mites.append(drawing.cut_out(patch / WHITE, found[0], rng))

    def pick(self, odds: np.ndarray) -> int:
        """Draw an index by cumulated odds."""
        return int(np.searchsorted(odds, self.rng.random() * odds[-1]))

    def real_mite(self) -> tuple[Board, np.ndarray]:
        """Draw a labelled mite."""
        return self.real_mites[self.pick(self.mite_odds.cumsum())]

    def anywhere(self) -> tuple[Board, np.ndarray]:
        """Draw a place on a board."""
        board = self.boards[self.pick(self._board_odds)]
        return board, self.rng.uniform(0.03, 0.97, 2) * board.extent

    def mite(self) -> np.ndarray:
        """Draw the sprite of a mite."""
        return self._mites[self.rng.integers(len(self._mites))]

    def decoy(self) -> np.ndarray:
        """Draw the sprite of something else."""
        return self._decoys[self.rng.integers(len(self._decoys))]

    def scene(self, board: Board, place: np.ndarray, length: float, side: int) -> Scene:
        """Cut a square in which a mite is ``length`` pixels long, turned at random."""
        step, turn = board.length / length, self.rng.uniform(0, 2 * np.pi)
        pixels = board.pyramid.cut(place, step, side, turn).astype(np.float32) / WHITE
        back = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        mites = (board.mites - place) @ back / step
        near = mites[abs(mites).max(axis=1) < (side + length) / 2] + (side - 1) / 2
        return Scene(pixels, length, [(x, y, length) for x, y in near.tolist()])

    def strew(self, scene: Scene, hidden: float) -> None:
        """Strew real crumbs over a scene, which hide no more than this share of its middle."""
        side = len(scene.pixels)
        middle = slice(
            round((side - 0.7 * scene.length) / 2), round((side + 0.7 * scene.length) / 2)
        )
        layers = [self.scene(*self.anywhere(), scene.length, side) for _ in range(5)]
        for layer in sorted(layers, key=lambda layer: cv2.mean(layer.pixels)[2]):
            cover = hidden_share(layer.pixels, 0.45)
            if not layer.mites and cover[middle, middle].mean() <= hidden:
                scene.pixels = layer.pixels + (1 - cover) * (scene.pixels - 1)
                return

    def mark(self, scene: Scene, x: float, y: float) -> None:
        """Draw a pen's circle round a place, or a line or print near it, be it a mite or not."""
        rng, length = self.rng, scene.length
        ink = np.zeros(scene.pixels.shape[:2], np.uint8)
        thickness = max(1, round(length * rng.uniform(0.08, 0.4)))
        centre = np.array([x, y]) + rng.normal(0, 0.35 * length, 2)
        kind = rng.random()
        if kind < 0.45:
            axes = rng.uniform(1.8, 3.6) * length * rng.uniform(0.85, 1.2, 2)
            cv2.ellipse(
                ink,
                (centre.tolist(), axes.tolist(), rng.uniform(0, 180)),
                255,
                thickness,
                cv2.LINE_AA,
            )
        elif kind < 0.8:
            way = rng.normal(size=2) * 9 * length
            ends = [(centre + sign * way).astype(int).tolist() for sign in (-1, 1)]
            cv2.line(ink, ends[0], ends[1], 255, thickness, cv2.LINE_AA)
        else:
            text = "".join(rng.choice(list("aeogsR08469.,:"), 4))
            corner = (centre + np.array([-1, 0.5]) * length).astype(int).tolist()
            cv2.putText(
                ink, text, corner, 0, length * rng.uniform(0.03, 0.1), 255, thickness, cv2.LINE_AA
            )
        cover = ink[..., None] * np.float32(rng.uniform(0.6, 1) / 255)
        scene.pixels *= 1 - cover * (1 - _INKS[rng.integers(len(_INKS))].astype(np.float32))

    def photograph(self, scene: Scene, side: int) -> np.ndarray:
        """Return a scene as another camera would have seen it, ``side`` pixels wide."""
        return photograph(self.rng, scene.pixels, scene.length, side)
