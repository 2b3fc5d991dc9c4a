"""Check a calibration in ways that can fail, as a score on its own strokes cannot.

Unlabelled finds may be true mites. But where a model tells mites from the rest, few things score
near its threshold; the bees are not covered in finds; it finds a labelled mite that it was not
shown; and what it finds does not hang on a single dab.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from beepy.cube.label import Label
from beepy.cube.labelled import LabelledCube
from beepy.errors import InputError
from beepy.varroa.counting.bees import Bodies
from beepy.varroa.dabs import FEWEST_MITES, Dabs
from beepy.varroa.detectors import Detector
from beepy.varroa.scoring import are_strokes, number_blobs

POOR_F1 = 0.8
_LEAST_RECALL, _MOST_SWING = 0.2, 0.35
_NEAR = 0.2  # Of the way from the threshold down to the picture's median score.
_FEW_BORDERLINE, _BORDERLINE_SHARE = 7, 0.6  # The share is of the clear mites.
# More finds on each bee, with more doubtful things beside them, are the bees' own markings.
_MOST_PER_BEE, _STRAY_DOUBTS = 2, 3
_NEAR_MISSES_PER_ALARM = 4  # On other bees and boards, one in so many is taken to pass.


class OwnPicture(NamedTuple):
    """A calibration cube with its labels, and the mites and bees that the model finds in it."""

    example: LabelledCube
    mites: np.ndarray
    bodies: Bodies | None


@dataclass(frozen=True)
class Check:
    """How a model did beyond the pixels that it learnt from.

    Attributes:
        held_out: How many labelled mites were left out of a calibration in turn; strokes only.
        recovered: How many of those it then found.
        swing: The other things that it then found, on average, for each of the model's finds.
        clear: Its finds that are labelled mites, or unlabelled and nearly as mite-like.
        borderline: The unlabelled things that score near its threshold, on either side; and all
            unlabelled finds, if they cover the bees and some are doubtful.
        false_per_bee: The false mites that a verdict allows for on each bee.
        false_per_pixel: Those that it allows for on each pixel of debris.
    """

    held_out: int
    recovered: int
    swing: float
    clear: int
    borderline: int
    false_per_bee: float
    false_per_pixel: float

    @property
    def forgets(self) -> bool:
        """Whether it missed too many of the mites that were held out."""
        return self.recovered < _LEAST_RECALL * self.held_out

    @property
    def swings(self) -> bool:
        """Whether its count hangs on which mites happen to be labelled."""
        return self.swing > _MOST_SWING

    @property
    def wavers(self) -> bool:
        """Whether too much of its own pictures is neither clearly mite nor clearly not."""
        return self.borderline > max(_FEW_BORDERLINE, _BORDERLINE_SHARE * self.clear)

    @property
    def fails(self) -> bool:
        """Whether it forgets, swings or wavers."""
        return self.forgets or self.swings or self.wavers

    @classmethod
    def of(
        cls,
        fit: Callable[[list[LabelledCube]], Detector],
        detector: Detector,
        pictures: Sequence[OwnPicture],
    ) -> Self:
        """Check a detector on its calibration's pictures.

        Args:
            fit: Calibrates the same method on other labels.
            detector: The one to be checked.
            pictures: What it found in each picture.

        Returns:
            The counts, and the rates of false finds.
        """
        area = usual_area(pictures)
        clear, borderline, on_bees, false = np.sum([_sort(detector, t, area) for t in pictures], 0)
        bees = sum(picture.bodies.room_for for picture in pictures if picture.bodies)
        pixels = sum(picture.mites.size for picture in pictures)
        rates = float(on_bees / max(bees, 1)), float(false / pixels)
        return cls(*_hold_out(fit, pictures), int(clear), int(borderline), *rates)


def usual_area(pictures: Sequence[OwnPicture]) -> float:
    """Return the pixels of one mite as found; more where they vary, so that few count twice."""
    areas = []
    for (_, labels), mites, _ in pictures:
        blobs = number_blobs(mites)[1]
        under = np.unique(blobs[mites & (labels == Label.MITE.value)])
        areas += np.bincount(blobs[mites])[under].tolist()
    return float(max(np.median(areas), np.percentile(areas, 75) / 1.25)) if areas else 0.0


def _sort(detector: Detector, picture: OwnPicture, area: float) -> tuple[int, int, float, float]:
    """Return the clear and the borderline things, and the false finds on bees and in all."""
    (cube, labels), mites, bodies = picture
    scores, threshold = detector.scores(cube), detector.threshold
    near = scores > threshold - _NEAR * max(threshold - np.nanmedian(scores), 0)
    # A find's own skirt is no near miss, and one skirt may join several finds.
    skirts = number_blobs(near | mites)[1]
    apart = near & ~np.isin(skirts, np.unique(skirts[mites]))
    count, blobs = number_blobs(mites | apart)
    if not count:
        return 0, 0, 0, 0
    places = np.flatnonzero(blobs)
    owners, under = blobs.ravel()[places] - 1, labels.flat[places]
    peaks = np.full(count, -np.inf)
    np.fmax.at(peaks, owners, scores.flat[places])
    found, mite, other = (
        np.bincount(owners, part) > 0 for part in (mites.flat[places], under == 1, under > 1)
    )
    firsts = zip(
        *np.divmod(places[np.unique(owners, return_index=True)[1]], mites.shape[1]), strict=True
    )
    on_bee = np.array([bool(bodies and bodies.cover(*place)) for place in firsts])
    usual = np.median(peaks[found & mite]) if (found & mite).any() else np.inf
    clear = found & (mite | (~other & (peaks >= (usual + threshold) / 2)))
    missed = ~found & ~mite & (np.bincount(owners) >= area / 4)
    covered = bodies and (found & on_bee).sum() > _MOST_PER_BEE * bodies.room_for
    if covered and (missed | (found & ~clear)).sum() > _STRAY_DOUBTS:
        clear &= mite
    unsure = found & ~clear & (other | are_strokes(labels))
    false = unsure + missed / _NEAR_MISSES_PER_ALARM
    borderline = (unsure | missed).sum() if are_strokes(labels) else 0
    return clear.sum(), borderline, false[on_bee].sum(), false.sum()


def _hold_out(
    fit: Callable[[list[LabelledCube]], Detector], pictures: Sequence[OwnPicture]
) -> tuple[int, int, float]:
    """Hold out the mites, a quarter at a time. Return their number, those found, and the swing."""
    if not all(are_strokes(labels) for (_, labels), _, _ in pictures if Label.MITE.value in labels):
        return 0, 0, 0
    dabs = Dabs.of((labels, mites) for (_, labels), mites, _ in pictures)
    if dabs.mites < FEWEST_MITES:
        return 0, 0, 0
    recovered = finds = others = 0
    for held in dabs.folds():
        rest = [
            LabelledCube(cube, at * ~out)
            for ((cube, at), _, _), out in zip(pictures, held, strict=True)
        ]
        with suppress(InputError):  # Then they stay unfound.
            detector = fit(rest)
            for ((cube, _), mites, _), names, out in zip(pictures, dabs.numbers, held, strict=True):
                if out.any():
                    found = detector.predict(cube) == Label.MITE.value
                    recovered += len(np.unique(names[found & out]))
                    blobs, owners = number_blobs(found)
                    others += blobs - len(np.unique(owners[found & mites]))
                    finds += number_blobs(mites)[0]
    return dabs.mites, recovered, others / max(finds, 1)
