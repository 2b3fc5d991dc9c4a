"""Object F1 on nine real scenes: ``python -m benchmarks.accuracy.real_scenes [METHOD ...]``.

Small targets stand in for mites. Each scene has two halves: a method is calibrated on one and
scored on the other, and the objects of both directions are pooled. It is calibrated on the full
labels, and on five seeds of strokes. ``--design`` leaves out the three scenes that had no say in
the design of ``auto``. ``--boards`` takes photos of real mites instead; every other one had no say.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage

import beepy
from beepy import Label
from beepy.cube.labelled import LabelledCube
from beepy.varroa import Detection, Model, Score, score_objects
from benchmarks.accuracy.board_scenes import photo_halves
from benchmarks.data import real_data

KEPT_APART = ("hysu-red-metal", "abu-urban-4", "beans-teal")
_STROKE_SEEDS = 5


class Scene(NamedTuple):
    name: str
    halves: list[LabelledCube]
    kept_apart: bool


def scenes(arguments: list[str]) -> list[Scene]:
    if "--boards" in arguments:
        found = [Scene(*photo, index % 2 == 1) for index, photo in enumerate(photo_halves())]
    else:
        folders = sorted((real_data() / "cubes").glob("*scenes/*/"), key=lambda path: path.name)
        found = [Scene(at.name, _halves(at), at.name in KEPT_APART) for at in folders]
    return [scene for scene in found if not ("--design" in arguments and scene.kept_apart)]


def _halves(folder: Path) -> list[LabelledCube]:
    stems = folder / "calibration", folder / "test"
    return [
        LabelledCube(beepy.read_cube(f"{at}.hdr"), beepy.read_labels(f"{at}-labels.png"))
        for at in stems
    ]


def strokes(labels: np.ndarray, seed: int) -> np.ndarray:
    """Keep a 3 x 3 dab on four mites, and six strokes of 2 x 20 px on each other class."""
    rng = np.random.default_rng(seed)
    kept = np.zeros(labels.shape, bool)

    def paint(label: int, row: int, column: int, height: int, width: int) -> None:
        top, left = row - height // 2, column - width // 2
        window = slice(max(top, 0), top + height), slice(max(left, 0), left + width)
        kept[window] |= labels[window] == label

    mites, count = ndimage.label(labels == Label.MITE, np.ones((3, 3)))
    for number in rng.permutation(count)[:4] + 1:
        places = np.argwhere(mites == number)
        paint(Label.MITE, *places[((places - places.mean(axis=0)) ** 2).sum(axis=1).argmin()], 3, 3)
    for label in np.setdiff1d(labels, [Label.UNLABELLED, Label.MITE]):
        for place in rng.choice(np.argwhere(labels == label), 6):
            paint(label, *place, *rng.permutation([2, 20]))
    return labels * kept


def directions(
    scene: Scene, method: str, seed: int | None = None
) -> Iterator[tuple[Model | None, Detection | None, Score]]:
    """Yield each half's model, its finds in the other and their score; a refusal finds nothing."""
    for (fitted, labels), (scored, truth) in scene.halves, scene.halves[::-1]:
        model = found = None
        try:
            shown = labels if seed is None else strokes(labels, seed)
            model = beepy.varroa.calibrate(fitted, shown, method)
            found = model.detect(scored)
        except beepy.InputError as error:
            print(f"{scene.name}, {method}: {error}", file=sys.stderr)
        yield model, found, score_objects(found.mask() if found else np.zeros_like(truth), truth)


def pooled_f1(scene: Scene, method: str, seed: int | None) -> float:
    return sum((score for *_, score in directions(scene, method, seed)), Score()).f1


def main(arguments: list[str]) -> None:
    chosen = scenes(arguments)
    apart = np.array([scene.kept_apart for scene in chosen])
    groups = {"design": ~apart} | ({"kept apart": apart, "all": apart | True} if any(apart) else {})
    print(f"| method | labels | {' | '.join([*(scene.name for scene in chosen), *groups])} |")
    print("|---|---|" + "--:|" * (len(chosen) + len(groups)))
    for method in [word for word in arguments if not word.startswith("--")] or beepy.varroa.METHODS:
        for labels, seeds in ("full", [None]), ("strokes", range(_STROKE_SEEDS)):
            f1 = np.mean([[pooled_f1(scene, method, s) for scene in chosen] for s in seeds], 0)
            cells = [f"{value:.2f}" for value in (*f1, *(f1[at].mean() for at in groups.values()))]
            print(f"| {method} | {labels} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
