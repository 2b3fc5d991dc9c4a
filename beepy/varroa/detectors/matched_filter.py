"""A matched filter, checked against the whole spectrum, read peak by peak.

1. A matched filter estimates each pixel's share of mite. It is whitened by everything else in the
   calibration, labelled or not, with extra weight on bees, on how mites vary, and on
   look-alikes that would otherwise pass.
2. The share is damped where the spectrum is no mixture of mite and known things, in the spirit of
   mixture-tuned matched filtering. Only the few promising pixels need this.
3. A mite is a peak above the threshold, with its surroundings down to a lower one, so that noise
   neither splits it nor makes it swell.
4. A new background that partly looks like mite is added to the clutter, for that picture alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from beepy.cube import Cube
from beepy.cube.engine import floats
from beepy.cube.glances import middle, not_near, spread_places, usable_spectra
from beepy.cube.label import Label
from beepy.cube.labelled import LabelledCube, draw_spectra
from beepy.cube.projections import nearest, project
from beepy.threads import quiet_blas
from beepy.varroa.detectors import mite_like_background
from beepy.varroa.detectors.clutter import (
    CHUNK_VALUES,
    CLASS_PIXELS,
    SCENE_PIXELS,
    Surroundings,
    class_spectra,
    damped,
    discriminant,
    scatter,
    times,
    unmix,
)
from beepy.varroa.detectors.peaks import SKIRT, in_peaks, peak_mask, peak_threshold
from beepy.varroa.scoring import Score, are_strokes, number_blobs, score_objects
from beepy.whitening import whitening_of

_RECURRING = 2  # So many false mites on its own labels earn them a class's weight.
_TOLERATED_MISFIT = 4  # Times the median squared residual.
_SUSPECT = 0.6  # Of the median labelled mite pixel.
_CROWDED_SHARE, _CROWDED_PIXELS = 0.02, 500  # More candidates put the background in doubt.
_KEPT_CONTRAST = 0.5  # Of the whitened mite's length, when a background is added to the clutter.


@dataclass(frozen=True, eq=False)
class MatchedFilter:
    """``method="matched-filter"``.

    Attributes:
        mean: (bands,) the mean of all that is not mite.
        whitening: (bands, bands) makes that clutter's covariance the identity.
        target: (bands,) the mean mite, centred and whitened.
        misfit: The squared whitened residual at which a pixel's share is damped by sqrt(2).
        threshold: The damped share that a mite's peak must pass.
        classes, class_weights, class_bias: A linear discriminant for the pixels that are no mite.
    """

    mean: np.ndarray
    whitening: np.ndarray
    target: np.ndarray
    misfit: float
    threshold: float
    classes: np.ndarray
    class_weights: np.ndarray
    class_bias: np.ndarray

    @classmethod
    def fit(cls, examples: Sequence[LabelledCube], *, seed: int = 0) -> Self:
        """Calibrate on full labels or on a few strokes; there is nothing to set."""
        rng = np.random.default_rng(seed)
        mites, groups = class_spectra(examples, rng)
        with quiet_blas():
            others = [not_near(labels == Label.MITE.value) | (labels > 1) for _, labels in examples]
            first = cls._solve(mites, groups, draw_spectra(examples, others, SCENE_PIXELS, rng))
            completed = [first._complete(example, mites) for example in examples]
            scene = draw_spectra(examples, [labels > 1 for labels in completed], SCENE_PIXELS, rng)
            final, score, wrong = cls._solve(mites, groups, scene)._tune(examples, completed, mites)
            if score.false_alarms < _RECURRING:
                return final
            lookalikes = draw_spectra(examples, wrong, CLASS_PIXELS, rng)
            wary, wary_score, _ = cls._solve(mites, groups, scene, lookalikes)._tune(
                examples, completed, mites
            )
        cured = 2 * wary_score.false_alarms <= score.false_alarms and wary_score.hits >= score.hits
        return wary if cured else final

    def scores(self, cube: Cube) -> np.ndarray:
        """Return each pixel's damped share; a mite's rim is raised to just over the threshold."""
        shares, class_map = self._share_map(cube), self.predict(cube)
        above = np.nextafter(np.float32(self.threshold), np.float32(np.inf))
        below = np.nextafter(np.float32(self.threshold), np.float32(-np.inf))
        scores = np.where(class_map == Label.MITE.value, shares.clip(above), shares.clip(max=below))
        scores[class_map == 0] = np.nan
        return scores

    def predict(self, cube: Cube) -> np.ndarray:
        """Return the upright ``Label`` of each pixel, reading the cube once."""
        class_map = self._candidates(cube)
        places = np.flatnonzero(class_map == Label.MITE.value)
        crowded = len(places) > max(_CROWDED_PIXELS, _CROWDED_SHARE * class_map.size)
        second = self._for_background(cube) if crowded else None
        if second is not None:
            class_map = second._candidates(cube)
            places = np.flatnonzero(class_map == Label.MITE.value)
        shares, classes = self._examine(cube, places)
        if second is not None:  # It knows the background best, and this filter the other clutter.
            rescaled = second._examine(cube, places)[0] * (self.threshold / second.threshold)
            shares = np.minimum(shares, rescaled)
        mites = in_peaks(class_map.shape, places, shares, self.threshold)
        class_map.flat[places] = np.where(mites, Label.MITE.value, classes)
        return class_map

    def _candidates(self, cube: Cube) -> np.ndarray:
        """Return a class map in which every pixel that might be part of a mite is one."""
        weights, bias = self._filter()
        # One pass serves both ends: the class scores are made so small that the filter's output
        # wins just where it is above the skirt, with a margin.
        weights = np.column_stack([self.class_weights * 1e-5, weights])
        bias = np.append(self.class_bias * 1e-5, bias - 0.9 * SKIRT * self.threshold)
        return nearest(cube, weights, bias, np.eye(len(bias)), [*self.classes, Label.MITE])

    def _for_background(self, cube: Cube) -> Self | None:
        """Return a second filter, if the cube's background is new and nears the skirt."""
        sample = usable_spectra(cube, spread_places(cube.shape, 2000))
        if not len(sample):
            return None
        white = times(sample - self.mean, self.whitening)
        # The half of the picture that is nearest to its median holds neither bees nor mites.
        distances = ((white - middle(white)) ** 2).sum(axis=1)
        plain = distances <= middle(distances)
        shares, contrast = self._unmix(sample[plain])[0], np.linalg.norm(self.target)
        # The calibration's clutter has a whitened mean square of 1, so no half of it passes 2.
        known = np.mean(shares**2) * contrast**2 < 2
        if known or shares.mean() + 4 * shares.std() < SKIRT * self.threshold:
            return None
        with quiet_blas():
            covariance = np.eye(len(self.target)) + scatter(white[plain].astype(float), 0)
            further = whitening_of(covariance)
            whitening, target = self.whitening @ further, self.target @ further
        kept = float(np.linalg.norm(target) / contrast)
        if kept < _KEPT_CONTRAST:
            raise mite_like_background(cube)
        # A compromise: mixed pixels now score up to 1 / kept times as much, but mites do not.
        threshold = self.threshold / kept**0.5
        return replace(
            self, whitening=floats(whitening), target=floats(target), threshold=threshold
        )

    @classmethod
    def _solve(
        cls,
        mites: np.ndarray,
        groups: dict[int, np.ndarray],
        scene: np.ndarray,
        *lookalikes: np.ndarray,
    ) -> Self:
        scene = scene if len(scene) else np.concatenate(list(groups.values()))
        rivals = [spectra for code, spectra in groups.items() if code != Label.BACKGROUND]
        whitened = Surroundings.of(scene, [*rivals, *lookalikes]).whiten(mites)
        fitted = cls(*whitened, 1.0, 0.5, *discriminant(groups))
        usual = max(np.median(fitted._unmix(part)[1]) for part in (scene[::10], mites))
        return replace(fitted, misfit=_TOLERATED_MISFIT * max(float(usual), 1.0))

    def _complete(self, example: LabelledCube, mites: np.ndarray) -> np.ndarray:
        """Fill in partial labels: mites are rare, so what does not look like one is clutter."""
        cube, labels = example
        labelled = labels == Label.MITE.value
        suspect = (labels == 0) & (self._share_map(cube) > _SUSPECT * self._typical(mites))
        completed = labels.copy()
        completed[(labels == 0) & not_near(suspect | labelled)] = Label.BACKGROUND
        if are_strokes(labels):  # A dab stands for the whole mite under it.
            numbers = number_blobs(suspect | labelled)[1]
            completed[np.isin(numbers, numbers[labelled])] = Label.MITE
        return completed

    def _tune(
        self, examples: Sequence[LabelledCube], completed: list[np.ndarray], mites: np.ndarray
    ) -> tuple[Self, Score, list[np.ndarray]]:
        """Return this filter with its threshold, its score, and masks of its false mites."""
        maps = [self._share_map(cube) for cube, _ in examples]
        threshold = peak_threshold(maps, completed, self._typical(mites))
        found = [peak_mask(shares, threshold) for shares in maps]
        wrong = [
            mask & (labels > 1) & not_near(labels == Label.MITE.value)
            for mask, (_, labels) in zip(found, examples, strict=True)
        ]
        score = sum(map(score_objects, found, completed), Score())
        return replace(self, threshold=threshold), score, wrong

    def _filter(self) -> tuple[np.ndarray, np.ndarray]:
        weights = self.whitening @ self.target / (self.target @ self.target or 1)
        return weights, -self.mean @ weights

    def _unmix(self, spectra: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each spectrum's share of mite, and the squared residual that it leaves."""
        return unmix(times(spectra - self.mean, self.whitening), self.target)

    def _damped(self, spectra: np.ndarray) -> np.ndarray:
        return damped(*self._unmix(spectra), self.misfit)

    def _typical(self, mites: np.ndarray) -> float:
        return max(float(np.median(self._damped(mites))), 0.1)

    def _examine(self, cube: Cube, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the damped share at these flat places, and the class that each has if no mite."""
        shares, classes = np.empty(len(places), np.float32), np.empty(len(places), np.uint8)
        step = max(1, CHUNK_VALUES // len(cube.bands_read))
        for start in range(0, len(places), step):
            part = slice(start, start + step)
            spectra = cube.spectra(*np.divmod(places[part], cube.shape[1]))
            shares[part] = self._damped(spectra)
            classes[part] = self.classes[
                (times(spectra, self.class_weights) + self.class_bias).argmax(1)
            ]
        return shares, classes

    def _share_map(self, cube: Cube) -> np.ndarray:
        """Return every pixel's share, damped wherever a threshold could reach it."""
        weights, bias = self._filter()
        shares = np.nan_to_num(project(cube, weights[:, None], bias)[..., 0]).copy()
        places = np.flatnonzero(shares > 0.05)
        shares.flat[places] = self._examine(cube, places)[0]
        return shares
