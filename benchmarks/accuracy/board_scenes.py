"""Real mites among real debris: each photo of a board as a scene of three bands, in two halves."""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy import ndimage

from beepy import Cube, Label
from beepy.cube.labelled import LabelledCube
from beepy.io.images import read_picture
from benchmarks.accuracy.boards import tiles_by_photo

_FEWEST_MITES = 10
_LENGTH, _BODY, _RIM = 6, 1.8, 5  # In pixels: a mite, its label's radius, and the unlabelled rim's.


def photo_halves() -> Iterator[tuple[str, list[LabelledCube]]]:
    """Yield each photo's name and halves, its tiles binned, cut to one height and side by side."""
    for folder in "phone-boards", "tinted-boards", "white-boards":
        for name, tiles in tiles_by_photo(folder).items():
            boxes = np.concatenate([tile.boxes for tile in tiles])
            if len(boxes) < _FEWEST_MITES:
                continue
            scale = _LENGTH / float(np.median(boxes[:, 2:].max(axis=1)))
            parts = [_binned(read_picture(t.path, colour=True), t.boxes, scale) for t in tiles]
            height = min(len(labels) for _, labels in parts)
            picture, labels = (
                np.hstack([a[:height] for a in kind]) for kind in zip(*parts, strict=True)
            )
            cut = int(np.median(np.nonzero(labels == Label.MITE)[1]))
            sides = np.s_[:, :cut], np.s_[:, cut:]
            yield name, [LabelledCube(Cube(picture[at].copy()), labels[at]) for at in sides]


def _binned(picture: np.ndarray, boxes: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    small = cv2.resize(picture / np.float32(255), None, None, scale, scale, cv2.INTER_AREA)
    off = np.ones(small.shape[:2], bool)
    columns, rows = (boxes[:, :2] * scale).astype(int).clip(0, np.array(off.shape[::-1]) - 1).T
    off[rows, columns] = False
    away = ndimage.distance_transform_edt(off) if len(boxes) else np.full(off.shape, np.inf)
    labels = np.select([away < _BODY, away < _RIM], [Label.MITE, 0], Label.BACKGROUND)
    return small, labels.astype(np.uint8)
