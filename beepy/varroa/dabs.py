"""Number the mites that strokes mark, so that each can be held out whole."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np

from beepy.cube.label import Label
from beepy.varroa.scoring import number_blobs

FEWEST_MITES = 3  # Of fewer, none can be spared.
_FOLDS = 4


class Dabs(NamedTuple):
    """How many mites have a dab, and for each picture the mite's number, from 1, on its dabs."""

    mites: int
    numbers: list[np.ndarray]

    @classmethod
    def of(cls, pictures: Iterable[tuple[np.ndarray, np.ndarray]]) -> Self:
        """Take each picture's labels and a mask of its mites, which joins the dabs on one mite."""
        numbered, count = [], 0
        for labels, mites in pictures:
            dabs = labels == Label.MITE.value
            numbers = np.zeros(labels.shape, np.int32)
            names, order = np.unique(number_blobs(dabs | mites)[1][dabs], return_inverse=True)
            numbers[dabs] = count + 1 + order
            numbered.append(numbers)
            count += len(names)
        return cls(count, numbered)

    def folds(self) -> Iterator[list[np.ndarray]]:
        """Yield masks of the dabs on a quarter of the mites at a time."""
        for fold in range(_FOLDS):
            held = [(numbers > 0) & (numbers % _FOLDS == fold) for numbers in self.numbers]
            if any(mask.any() for mask in held):
                yield held
