"""What the matched filter and ``auto`` share: the labelled spectra, and the clutter's whitening."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from beepy.cube import Cube
from beepy.cube.engine import floats
from beepy.cube.label import Label
from beepy.cube.labelled import LabelledCube, draw_spectra
from beepy.cube.projections import project
from beepy.errors import InputError
from beepy.language import _
from beepy.varroa.dabs import FEWEST_MITES, Dabs
from beepy.whitening import whitening_of

SCENE_PIXELS, CLASS_PIXELS = 20_000, 3000
CHUNK_VALUES = 2**21
_SHRINKAGE = 1e-3  # Of each band's variance.
_CLASS_WEIGHT, _MITE_WEIGHT = 0.2, 0.1  # In the covariance, beside 1 for the whole scene.


def class_spectra(
    examples: Sequence[LabelledCube], rng: "np.random.Generator"
) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """Return a sample of the mites' spectra, and one for each other class that is labelled."""
    codes = np.flatnonzero(np.bincount(np.concatenate([each.labels.ravel() for each in examples])))
    groups = {
        code: draw_spectra(examples, [at == code for _cube, at in examples], CLASS_PIXELS, rng)
        for code in codes[codes > 0].tolist()
    }
    groups = {code: spectra for code, spectra in groups.items() if len(spectra)}
    mites = groups.pop(Label.MITE, None)
    if mites is None or not groups:
        raise InputError(
            _(
                "{name}: usable pixels are needed both on mites and off them. "
                "Add strokes where the picture is not saturated or empty."
            ).format(name=examples[0].cube.name)
        )
    return mites, groups


def mite_folds(
    examples: Sequence[LabelledCube], completed: list[np.ndarray], rng: "np.random.Generator"
) -> list[np.ndarray]:
    """Return the labelled mites' spectra in up to four parts, or none if there are too few.

    All dabs on one mite, as the ``completed`` labels outline it, are in the same part.
    """
    outlined = zip(examples, completed, strict=True)
    dabs = Dabs.of((labels, outlines == Label.MITE.value) for (_cube, labels), outlines in outlined)
    drawn = (draw_spectra(examples, held, CLASS_PIXELS, rng) for held in dabs.folds())
    parts = list(filter(len, drawn))
    return parts if len(parts) >= FEWEST_MITES else []


class Surroundings(NamedTuple):
    """The mean and the covariance of all that is no mite."""

    mean: np.ndarray
    covariance: np.ndarray

    @classmethod
    def of(
        cls, scene: np.ndarray, rivals: Iterable[np.ndarray], rival_weight: float = _CLASS_WEIGHT
    ) -> Self:
        """Measure them. The ``rivals``, such as bees, weigh in however few the scene holds."""
        mean = scene.mean(axis=0)
        weighed = (rival_weight * scatter(spectra, mean) for spectra in rivals if len(spectra))
        return cls(mean, sum(weighed, scatter(scene, mean)))

    def whiten(
        self, mites: np.ndarray, shrinkage: float = _SHRINKAGE
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the mean, the whitening, and the mean mite as centred and whitened.

        The way in which mites differ weighs in too.
        """
        mite = mites.mean(axis=0)
        covariance = self.covariance + _MITE_WEIGHT * scatter(mites, mite)
        whitening = _shrunk_whitening(covariance, mite - self.mean, shrinkage)
        return floats(self.mean), floats(whitening), floats((mite - self.mean) @ whitening)

    def held_out_height(self, folds: list[np.ndarray], shrinkage: float, misfit: float) -> float:
        """Return the mean damped share of each part of the mites, by a filter made of the others.

        Labelled mites shape both the target and the whitening, so they score higher than new ones.
        """
        heights = []
        for part in folds:
            rest = np.concatenate([other for other in folds if other is not part])
            mean, whitening, target = self.whiten(rest, shrinkage)
            heights.append(damped(*unmix((part - mean) @ whitening, target), misfit).mean())
        return float(np.mean(heights)) if folds else 1.0


def discriminant(groups: dict[int, np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the classes, and the weights and bias of a strongly shrunk LDA, scaled to about 1."""
    means = np.array([group.mean(axis=0) for group in groups.values()])
    centre = means.mean(axis=0)
    within = np.mean([scatter(group, group.mean(axis=0)) for group in groups.values()], axis=0)
    whitening = _shrunk_whitening(within, means[0] - centre, 0.1)
    white = (means - centre) @ whitening
    squares = (white**2).sum(axis=1)
    scale = 30 / (squares.max() or 1)
    weights = whitening @ white.T * scale
    bias = -centre @ weights - squares / 2 * scale
    return np.array(list(groups), np.uint8), floats(weights), floats(bias)


def unmix(white: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each whitened spectrum's share of the target, and the squared residual."""
    strength = target @ target or 1
    shares = np.einsum("ij,j->i", white, target) / strength
    return shares, (np.einsum("ij,ij->i", white, white) - shares**2 * strength).clip(0)


def damped(shares: np.ndarray, residuals: np.ndarray, misfit: float) -> np.ndarray:
    """Return the shares, lowered where the rest of a spectrum is unlike a mite."""
    return shares / np.sqrt(1 + residuals / misfit)


def times(spectra: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return ``spectra @ weights`` from the Rust core: BLAS's threads would spin on afterwards."""
    return project(Cube(spectra[None]), weights)[0]


def scatter(spectra: np.ndarray, centre: np.ndarray | float) -> np.ndarray:
    centred = spectra - centre
    return centred.T @ centred / len(spectra)


def _shrunk_whitening(covariance: np.ndarray, contrast: np.ndarray, shrinkage: float) -> np.ndarray:
    # The contrast stands in for the variance of a band that has none.
    floor = 1e-6 * np.mean(contrast**2 + covariance.diagonal()) or 1.0
    return whitening_of(covariance + np.diag(shrinkage * covariance.diagonal() + floor))
