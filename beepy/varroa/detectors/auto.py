"""The default method: a sensitive pass proposes objects, and each must then prove to be a mite.

1. Each spectrum is divided by its brightness, so that shade does not matter. A matched filter then
   gives every pixel's share of mite, in one pass.
2. The few promising pixels are read again. Their share is damped where the whole spectrum is no
   mixture of mite and known things, and lowered by what surrounds them.
3. The map is parted into objects. Each is scored by its peak, its mean spectrum, its size and its
   shape. The calibration sets how much size counts, and the threshold.
4. What is unlike all that the calibration showed, or far too large, is unknown debris.

Where that errs or wavers on the calibration's own pictures, brightness gets a try as evidence.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import cv2
import numpy as np

from beepy.cube import Cube
from beepy.cube.glances import not_near, spread_places, usable_spectra
from beepy.cube.label import Label
from beepy.cube.labelled import LabelledCube, draw_spectra
from beepy.cube.projections import project
from beepy.threads import quiet_blas
from beepy.varroa.counting.blobs import ellipse_axes
from beepy.varroa.counting.mites import LARGEST_CLUMP
from beepy.varroa.detectors import clutter, mite_like_background
from beepy.varroa.detectors.summits import FLOOR, Objects, find_objects
from beepy.varroa.scoring import Score, are_strokes, number_blobs, score_objects

_DARK = 0.1  # Of the mean brightness. It is added before dividing, so that noise stays small.
_UNDIVIDED = 30.0  # With so much added, dividing leaves the brightness in.
# Of each band's variance, and more over the number of mite pixels: a few cannot vouch for the
# faintest directions.
_SHRINKAGE, _SHRINKAGE_FOR_ONE = 5e-4, 0.1
_RIVAL_WEIGHT = 0.1  # Of bees and look-alikes in the covariance, beside 1 for the whole scene.
_OWN_TINT = 0.025  # Of a mite's squared whitened length: a residual that any mite may have.
_TOLERATED_MISFIT = 4  # Times the median squared residual.
_STRANGE = 4  # Times that misfit: no known thing leaves such a residual.
_KNOWN_BACKDROP = 9  # A squared whitened length that the calibration's own median stays within.
_KEPT_CONTRAST = 0.5  # Of the whitened mite's length, once a new background is clutter too.
_CLOSE_CROP = 4000  # In fewer pixels, mites may be most of the picture.
_SURROUND = 0.6  # So much of the mean score on a ring around a pixel is taken from its own.
_FEWEST_SIZED = 3  # Fewer labelled mites do not show how much their size varies.
_WELL_RESOLVED, _THINNEST = 4, 0.65  # Beside mites so many pixels wide, a thinner thing is none.
_LARGEST_AREA = 10_000
_STRIP_PIXELS = 2**18
_CORE_PIXELS = 9  # The highest of an object give its mean spectrum.
_UNLIKE = 2.5  # Times the misfit: the residual of that spectrum at which the score is halved.
_HEAP_LEVEL = 0.7  # Of a usual mite's peak.
_SUSPECT, _LIKELY = 0.4, 0.7  # Of a mite's score; for what the strokes leave unlabelled.
_SLIGHTEST = 0.85  # Of the least build of a labelled mite: what is slighter is no likely one.
_THRESHOLDS = np.geomspace(0.26, 1, 40)
_USUAL_THRESHOLD, _THRESHOLD_SPREAD = 0.42, 0.25
_SHARPNESS = 10  # A score within about a tenth of a threshold counts partly on either side.
_LEEWAY = 5  # The same on another picture, where scores move by about a fifth.
_BULK_WEIGHTS, _BULK_COST = np.linspace(0, 1, 5), 1.5
_RECURRING = 2  # So many false mites on its own labels earn a try with them as a class.
_F1_SOFTNESS = 0.03  # Settings that score this much worse have 1/e of the say.
_WORTH_A_CHANGE = 0.05  # In F1 or firmness, for another way of whitening.


class _Glance(NamedTuple):
    """A cube's class map without mites, each pixel's score, and the flat places of strange ones."""

    class_map: np.ndarray
    heights: np.ndarray
    strange: np.ndarray


class Survey(NamedTuple):
    """A cube's class map, its scores, and the mask of unknown debris.

    Each object has its score in ``things``, and its peak, or 0 if it is unknown, in ``peaks``.
    """

    class_map: np.ndarray
    scores: np.ndarray
    unknown: np.ndarray
    things: np.ndarray
    peaks: np.ndarray


class _Merit(NamedTuple):
    """The F1 on a calibration's own labels, and how clear of the threshold its things lie.

    Strokes are nearly always got right, so there the firmness decides between equal F1s.
    """

    f1: float
    firmness: float

    def beats(self, other: Self) -> bool:
        gain, firmer = np.subtract(self, other)
        return gain > _WORTH_A_CHANGE or (gain >= 0 and firmer > _WORTH_A_CHANGE)


class _Evidence(NamedTuple):
    """Objects and their measures.

    The bulk is the peak of the blurred map. The likeness is the mean spectrum's whitened cosine to
    the mite, and the misfit its residual.
    """

    objects: Objects
    peaks: np.ndarray
    bulks: np.ndarray
    likenesses: np.ndarray
    widths: np.ndarray
    roundnesses: np.ndarray
    misfits: np.ndarray

    @property
    def builds(self) -> np.ndarray:
        """High for a round body, and low for a speck or a thread, whatever its peak."""
        return self.bulks / self.peaks * np.sqrt(self.roundnesses)


@dataclass(frozen=True, eq=False)
class ObjectFinder:
    """``method="auto"``. A usual mite of the calibration scores 1.

    Attributes:
        dark: Added to a spectrum's mean before dividing by it.
        mean, whitening: ``(divided spectrum - mean) @ whitening`` is white on all that is no mite.
        target: The mean mite, divided, centred and whitened.
        classes, class_weights, class_bias: A linear discriminant for the pixels that are no mite.
        misfit: The squared whitened residual at which a pixel's share is damped by sqrt(2).
        area: A mite's pixels.
        peak, bulk, likeness: The evidence of a usual mite.
        thinnest: The width in pixels below which an object loses score.
        bulk_weight: From 0, where one pixel may be a mite, to 1, where it takes a whole body.
        threshold: The score that a mite must pass.
        unseen: What a mite scores that the strokes did not show, from those held out in turn.
    """

    dark: float
    mean: np.ndarray
    whitening: np.ndarray
    target: np.ndarray
    classes: np.ndarray
    class_weights: np.ndarray
    class_bias: np.ndarray
    misfit: float = 1.0
    area: float = 9.0
    peak: float = 1.0
    bulk: float = 1.0
    likeness: float = 1.0
    thinnest: float = 1.0
    bulk_weight: float = 0.0
    threshold: float = _USUAL_THRESHOLD
    unseen: float = 1.0

    def __post_init__(self) -> None:
        if not (
            1 <= self.area <= _LARGEST_AREA
            and min(self.dark, self.misfit, self.peak, self.bulk, self.likeness, self.thinnest) > 0
        ):
            raise ValueError("its mites have no possible size or score")

    @classmethod
    def fit(cls, examples: Sequence[LabelledCube], *, seed: int = 0) -> Self:
        """Calibrate on full labels or on a few strokes; there is nothing to set."""
        rng = np.random.default_rng(seed)
        mites, groups = clutter.class_spectra(examples, rng)
        folds: list[np.ndarray] = []

        def solve(others: list[np.ndarray], *lookalikes: np.ndarray, dark: float = _DARK) -> Any:
            scene = draw_spectra(examples, others, clutter.SCENE_PIXELS, rng)
            scene = scene if len(scene) else next(iter(groups.values()))
            return cls._solve(mites, folds, groups, scene, dark, *lookalikes)

        with quiet_blas():
            completed = [labels for _, labels in examples]
            if any(map(are_strokes, completed)):
                first = solve([not_near(at == Label.MITE.value) | (at > 1) for at in completed])
                completed = [first._complete(example) for example in examples]
                folds = clutter.mite_folds(examples, completed, rng)
            others = [labels > 1 for labels in completed]
            plain = solve(others)._tune(examples, completed)
            merit, score, wrong = plain._review(examples)
            if not _Merit(1, 1).beats(merit):
                return plain
            trials = []
            if score.false_alarms >= _RECURRING:
                lookalikes = draw_spectra(examples, wrong, clutter.CLASS_PIXELS, rng)
                trials.append(solve(others, lookalikes))
            trials.append(solve(others, dark=_UNDIVIDED))
            tuned = [trial._tune(examples, completed) for trial in trials]
            merits = [trial._review(examples)[0] for trial in tuned]
            return tuned[merits.index(max(merits))] if max(merits).beats(merit) else plain

    def survey(self, cube: Cube) -> Survey:
        """Return all that one pass over the cube tells."""
        fitted = self._for_background(cube)
        class_map, heights, strange = fitted._glance(cube)
        evidence = fitted._evidence(cube, heights)
        places, owners = evidence.objects[:2]
        scores = heights.clip(max=FLOOR, out=heights)
        things = self._judge(evidence)
        scores.flat[places] = found = things[owners]
        class_map.flat[places[found > self.threshold]] = Label.MITE
        scores[class_map == 0] = np.nan
        unknown, unlike = np.zeros(class_map.shape, bool), evidence.misfits > _UNLIKE
        unknown.flat[strange] = unknown.flat[places[unlike[owners]]] = True
        return Survey(class_map, scores, unknown, things, evidence.peaks * ~unlike)

    def predict(self, cube: Cube) -> np.ndarray:
        """Return each pixel's class."""
        return self.survey(cube).class_map

    def scores(self, cube: Cube) -> np.ndarray:
        """Return each object's score on its pixels, and at most 0.25 between the objects."""
        return self.survey(cube).scores

    @classmethod
    def _solve(
        cls,
        mites: np.ndarray,
        folds: list[np.ndarray],
        groups: dict[int, np.ndarray],
        scene: np.ndarray,
        dark: float,
        *lookalikes: np.ndarray,
    ) -> Self:
        dark = dark * float(np.abs(scene).mean()) or 1.0
        mites, scene = _divided(mites, dark), _divided(scene, dark)
        rivals = [*(groups[code] for code in groups if code != Label.BACKGROUND), *lookalikes]
        rivals = [_divided(part, dark) for part in rivals]
        shrinkage = _SHRINKAGE + _SHRINKAGE_FOR_ONE / len(mites)
        surroundings = clutter.Surroundings.of(scene, rivals, _RIVAL_WEIGHT)
        whitened = surroundings.whiten(mites, shrinkage)
        fitted = cls(dark, *whitened, *clutter.discriminant(groups))
        mean, whitening, target = whitened
        (shares, residuals), (_, others) = (
            clutter.unmix((part - mean) @ whitening, target) for part in (mites, scene[::10])
        )
        usual = max(np.median(residuals), np.median(others), _OWN_TINT * target @ target, 1)
        misfit = _TOLERATED_MISFIT * float(usual)
        peak = float(np.median(clutter.damped(shares, residuals, misfit)))
        unseen = surroundings.held_out_height([_divided(f, dark) for f in folds], shrinkage, misfit)
        return replace(fitted, misfit=misfit, peak=max(peak, 0.1), unseen=min(unseen, 1.0))

    def _complete(self, example: LabelledCube) -> np.ndarray:
        """Fill in strokes: a dab stands for the object under it, and the unlike for clutter."""
        cube, labels = example
        if not are_strokes(labels):
            return labels
        heights, dabs = self._glance(cube).heights, labels == Label.MITE.value
        usual = np.median(heights[dabs]) if dabs.any() else 1
        completed = labels.copy()
        completed[(labels == 0) & not_near(dabs | (heights > _SUSPECT * usual))] = Label.BACKGROUND
        places, owners, *_ = find_objects(heights, self.area)
        under = places[np.isin(owners, owners[dabs.flat[places]]) & (labels.flat[places] == 0)]
        completed.flat[under] = Label.MITE
        return completed

    def _tune(self, examples: Sequence[LabelledCube], completed: list[np.ndarray]) -> Self:
        """Measure the labelled mites, then weigh all settings by how well they find them."""
        blobs = [number_blobs(labels == Label.MITE.value)[1].ravel() for labels in completed]
        area = np.median(np.concatenate([np.bincount(numbers)[1:] for numbers in blobs]))
        sized = replace(self, area=min(float(area), _LARGEST_AREA))
        maps = [sized._glance(cube).heights for cube, _ in examples]
        tops = [_largest(heights.ravel(), n)[1:] for heights, n in zip(maps, blobs, strict=True)]
        peak = max(float(np.median(np.concatenate(tops))), 0.1)
        sized = replace(sized, peak=self.peak * peak)

        parts, targets, unlabelled, false, count = [], [], [], [], 0
        for (cube, labels), heights, numbers in zip(examples, maps, blobs, strict=True):
            evidence = sized._evidence(cube, heights / peak)
            places, owners = evidence.objects[:2]
            target = _largest(numbers[places], owners)
            labelled = _largest(labels.flat[places], owners) > 0
            parts.append(evidence[1:])
            targets.append(np.where(target > 0, target + count, 0))
            false.append(labelled & (target == 0))
            unlabelled.append(~labelled & (target == 0) & are_strokes(labels))
            count += int(numbers.max())
        target = np.concatenate(targets)
        if not target.any():
            return sized
        pooled = _Evidence(evidence.objects, *np.hstack(parts))
        # Objects come highest first, so the first on a labelled mite is that mite.
        found = np.unique(target, return_index=True)[1][int(not target.all()) :]
        bulk, likeness, width = (float(np.median(part[found])) for part in pooled[2:5])
        if len(found) >= _FEWEST_SIZED and width >= _WELL_RESOLVED:
            sized = replace(sized, thinnest=_THINNEST * width)
        sized = replace(sized, bulk=bulk, likeness=max(likeness, 0.01))
        return sized._weigh(pooled, found, count, np.concatenate(false), np.concatenate(unlabelled))

    def _review(self, examples: Sequence[LabelledCube]) -> tuple[_Merit, Score, list[np.ndarray]]:
        """Return the merit, the score on these labels, and masks of the false mites."""
        score, wrong, things = Score(), [], []
        for cube, labels in examples:
            seen = self.survey(cube)
            found = seen.class_map == Label.MITE.value
            score += score_objects(found, labels)
            wrong.append(found & (labels > 1) & not_near(labels == Label.MITE.value))
            things += list(seen.things) if are_strokes(labels) else []
        chances = _passing(np.clip(things, 0, None) / self.threshold, _LEEWAY)
        wavering = 2 * chances @ (1 - chances) / (chances.sum() or 1)
        return _Merit(score.f1, max(0, 1 - wavering)), score, wrong

    def _weigh(
        self,
        evidence: _Evidence,
        found: np.ndarray,
        count: int,
        false: np.ndarray,
        unlabelled: np.ndarray,
    ) -> Self:
        """Average the settings by their F1, so that the usual ones hold where labels are silent."""
        f1, builds = [], evidence.builds
        slightest = _SLIGHTEST * builds[found].min() if len(found) >= _FEWEST_SIZED else 0
        for weight in _BULK_WEIGHTS:
            scores = replace(self, bulk_weight=weight)._judge(evidence)
            # New mites score less than labelled ones, but new look-alikes score more.
            least = max(_LIKELY * self.unseen, scores[false].max(initial=0) / _LIKELY)
            likely = unlabelled & (builds > slightest) & (scores > min(least, _LIKELY))
            hits, alarms = (
                _passing(part[:, None] / _THRESHOLDS, _SHARPNESS).sum(axis=0)
                for part in (scores[found], scores[false | (unlabelled & ~likely)])
            )
            hits += likely.sum()
            f1.append(2 * hits / (count + likely.sum() + hits + alarms))
        strayed = (np.log(_THRESHOLDS / _USUAL_THRESHOLD) / _THRESHOLD_SPREAD) ** 2 / 2
        say = np.exp(np.array(f1) / _F1_SOFTNESS - strayed - _BULK_COST * _BULK_WEIGHTS[:, None])
        best = say.sum(axis=1).argmax()
        threshold = np.exp(np.average(np.log(_THRESHOLDS), weights=say[best]))
        return replace(self, bulk_weight=float(_BULK_WEIGHTS[best]), threshold=float(threshold))

    def _for_background(self, cube: Cube) -> Self:
        """Return this finder with the picture's median as further clutter, if that is new."""
        sample = usable_spectra(cube, spread_places(cube.shape, 64))
        if cube.shape[0] * cube.shape[1] < _CLOSE_CROP or not len(sample):
            return self
        backdrop = np.median(self._white(sample), axis=0)
        squared = float(backdrop @ backdrop)
        if squared <= _KNOWN_BACKDROP:
            return self
        # Sherman and Morrison: only the backdrop's own direction shrinks.
        shrink = backdrop * ((1 - (_KNOWN_BACKDROP / squared) ** 0.5) / squared)
        target = self.target - (self.target @ backdrop) * shrink
        if np.linalg.norm(target) < _KEPT_CONTRAST * np.linalg.norm(self.target):
            raise mite_like_background(cube)
        whitening = self.whitening - np.outer((self.whitening * backdrop).sum(axis=1), shrink)
        return replace(self, whitening=whitening, target=target)

    def _shares(self, cube: Cube) -> tuple[np.ndarray, np.ndarray]:
        """Return each pixel's class if it is no mite, and its share of one, from a single pass."""
        share = (self.whitening * self.target).sum(axis=1) / (self.target @ self.target or 1)
        # Only the differences between the classes matter, which saves an output.
        rivals = self.class_weights[:, 1:] - self.class_weights[:, :1]
        weights = np.column_stack([share / self.peak, np.full(len(share), 1 / len(share)), rivals])
        bias = np.r_[0, 0, self.class_bias[1:] - self.class_bias[0]]
        class_map = np.full(cube.shape[:2], self.classes[0], np.uint8)
        shares = np.empty(cube.shape[:2], np.float32)
        for place, strip in cube.strips(_STRIP_PIXELS):
            along, light, *others = np.moveaxis(project(strip, weights, bias), -1, 0)
            shares[place] = along / (light.clip(0) + self.dark) - self.mean @ share / self.peak
            best, codes = np.zeros_like(light), class_map[place]
            for code, plane in zip(self.classes[1:], others, strict=True):
                codes += (plane > best) * (code - codes)  # Assigning by a mask is far slower.
                np.maximum(best, plane, out=best)
        unusable = ~np.isfinite(shares)
        class_map[unusable] = shares[unusable] = 0
        return class_map, shares

    def _glance(self, cube: Cube) -> _Glance:
        class_map, heights = self._shares(cube)
        # Strange things stand out in either direction.
        places = np.flatnonzero((heights > FLOOR) | (heights < -0.5))
        residuals = np.empty(len(places), np.float32)
        for part in _chunks(len(places), len(cube.bands_read)):
            spectra = cube.spectra(*np.divmod(places[part], cube.shape[1]))
            residuals[part] = clutter.unmix(self._white(spectra), self.target)[1] / self.misfit
        heights.flat[places] /= np.sqrt(1 + residuals)
        high = np.flatnonzero(mask := heights > _HEAP_LEVEL)
        blobs = number_blobs(mask)[1].ravel()[high]
        heaps = high[np.bincount(blobs)[blobs] > 1.5 * LARGEST_CLUMP * max(self.area, 9)]
        heights -= _SURROUND * _ring_mean(heights, round(1.2 * self.area**0.5) + 1)
        if len(heaps):
            mask[:] = False
            mask.flat[heaps] = True
            heights *= not_near(mask)
        strange = np.r_[places[residuals > _STRANGE], heaps]
        return _Glance(class_map, heights, strange)

    def _evidence(self, cube: Cube, heights: np.ndarray) -> _Evidence:
        objects = places, owners, starts, areas = find_objects(heights, self.area)
        values = heights.flat[places]
        blurred = cv2.GaussianBlur(heights.clip(0), (0, 0), 0.3 * self.area**0.5)
        # An object's mean spectrum is far less noisy than a pixel's.
        cores = starts[:, None] + np.arange(_CORE_PIXELS) % areas[:, None]
        likenesses, misfits = np.empty((2, len(starts)), np.float32)
        for part in _chunks(len(starts), _CORE_PIXELS * len(cube.bands_read)):
            spectra = cube.spectra(*np.divmod(places[cores[part]], cube.shape[1]))
            shares, residuals = clutter.unmix(self._white(spectra.mean(axis=1)), self.target)
            misfits[part] = residuals / self.misfit
            along = shares.clip(0) * np.linalg.norm(self.target)
            likenesses[part] = along / np.sqrt(along**2 + residuals + 1e-12)
        long, short = ellipse_axes(np.column_stack(np.divmod(places, cube.shape[1])), owners)
        roundnesses = 2 * areas / (np.pi * (long**2 + short**2))  # 1 for a disc.
        bulks = _largest(blurred.flat[places], owners)
        return _Evidence(
            objects, values[starts], bulks, likenesses, 2 * short, roundnesses, misfits
        )

    def _judge(self, evidence: _Evidence) -> np.ndarray:
        strength = evidence.peaks * (evidence.builds / self.bulk) ** self.bulk_weight
        strength *= (evidence.widths / self.thinnest).clip(max=1) ** 2
        strength /= 1 + (evidence.misfits / _UNLIKE) ** 4
        return strength * np.sqrt((evidence.likenesses / self.likeness).clip(max=1))

    def _white(self, spectra: np.ndarray) -> np.ndarray:
        return clutter.times(_divided(spectra, self.dark) - self.mean, self.whitening)


def _passing(ratios: np.ndarray, sharpness: float) -> np.ndarray:
    """Return how far scores count as over a threshold, from their ratios to it."""
    return 1 - 1 / (1 + ratios**sharpness)


def _divided(spectra: np.ndarray, dark: float) -> np.ndarray:
    return spectra / (spectra.mean(axis=1, keepdims=True).clip(0) + dark)


def _ring_mean(heights: np.ndarray, radius: int) -> np.ndarray:
    """Return the mean of eight pixels, from 0, on a ring around each; ``filter2D`` is slower."""
    padded = cv2.copyMakeBorder(heights, radius, radius, radius, radius, cv2.BORDER_REFLECT_101)
    total = np.zeros_like(heights)
    padded.clip(0, out=padded)
    for angle in np.arange(8) * np.pi / 4:
        top, left = (round(radius * (1 + part)) for part in (np.sin(angle), np.cos(angle)))
        total += padded[top : top + total.shape[0], left : left + total.shape[1]]
    return total / 8


def _largest(values: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Return the largest value of each owner, and at least 0."""
    largest = np.zeros(owners.max(initial=-1) + 1, values.dtype)
    np.maximum.at(largest, owners, values)
    return largest


def _chunks(count: int, values_each: int) -> list[slice]:
    step = max(1, clutter.CHUNK_VALUES // values_each)
    return [slice(start, start + step) for start in range(0, count, step)]
