"""What a verdict needs to know of a capture, and whether the capture is of bees or of debris."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple, Self
from zlib import crc32

import cv2
import numpy as np

from beepy.cube import Cube
from beepy.cube.glances import few_bands, spread_places
from beepy.errors import InputError
from beepy.language import _
from beepy.varroa.counting.bees import Bodies
from beepy.varroa.counting.rates import CAMERA_SAMPLES, Count, Sample

_STANDS_OUT = 0.25  # A spectrum this far from the picture's median, over its length, is a thing.
_DEEPEST_SHADOW, _TINTED = 0.25, 0.1  # A shadow keeps some of the board's light, and its colour.
_WING = 4  # Wings, legs and shade reach so many body radii from a body.
_MOSTLY_BEES, _MOSTLY_DEBRIS = 0.6, 1 / 3  # The bees' share of the area of all things.
_STRAY_BEES = 10  # So many are seldom a board's stray dead.
_FEW_SHED = 3  # A sample of bees sheds no more mites than this, or than it has bees.
_CLEAR = 0.15  # Of the way from the threshold to a usual mite.
_NEAR_SCORE, _NEAR_PEAK = 0.75, 4 / 3  # Of the threshold. Either makes a near miss.
_CHANCE_DOUBTS, _DOUBTS_PER_FIND = 1, 0.45


class Margin(NamedTuple):
    """How many things are clearly mites, only just mites, and only just not."""

    clear: int = 0
    weak: int = 0
    near_misses: int = 0

    @classmethod
    def of(cls, scores: np.ndarray, peaks: np.ndarray, threshold: float) -> Self:
        """Sort things by their scores and their best pixels; a usual mite has 1 in both.

        A mite of a kind that was not labelled has a high peak, but loses score for its tint.
        """
        clear = scores > threshold + _CLEAR * max(1 - threshold, 0)
        near = (scores > _NEAR_SCORE * threshold) | (peaks > _NEAR_PEAK * threshold)
        nested = clear, scores > threshold, near
        return cls(*np.diff([0, *map(np.count_nonzero, nested)]).tolist())

    @property
    def narrow(self) -> bool:
        """Whether too many things could have gone either way, beside the number of finds."""
        clear, weak, near_misses = self
        return weak + near_misses > _CHANCE_DOUBTS + _DOUBTS_PER_FIND * (clear + weak)


@dataclass(frozen=True)
class Tally:
    """A capture's counts; a batch keeps these and drops the maps."""

    mites: int
    mites_on_bees: int
    bee_count: int | None
    acquired: date | None
    poor_calibration: bool
    sample: Sample | None
    false_mites_per_bee: float
    false_mites: float
    fingerprint: str
    margin: Margin

    @classmethod
    def from_dict(cls, result: dict[str, Any]) -> Self:
        """Read it from ``Detection.to_dict()``."""
        acquired = result["acquired"] and date.fromisoformat(result["acquired"])
        counts = result["mite_count"], result["mites_on_bees"], result["bee_count"]
        facts = acquired, result["poor_calibration"], result["likely_sample"]
        false = result["false_mites_per_bee"], result["false_mites"]
        return cls(*counts, *facts, *false, result["fingerprint"], Margin(**result["margin"]))

    def count(self, sample: Sample, days: float | None) -> Count:
        if sample not in CAMERA_SAMPLES:
            raise InputError(f"A capture is of 'bees' or 'debris', not of {sample!r}.")
        if sample == "debris":
            return Count(sample, self.mites, days=days, false_mites=self.false_mites)
        if self.bee_count is None:
            raise InputError(
                _(
                    "The model was calibrated without bees, so it cannot tell which mites are on "
                    "one. Label some bees in green and calibrate again."
                )
            )
        false = self.false_mites_per_bee * self.bee_count
        return Count(sample, self.mites_on_bees, self.bee_count, days, false_mites=false)


def fingerprint(cube: Cube, class_map: np.ndarray) -> str:
    """Return what tells this capture from every other, without reading all of it."""
    glimpse = cube.spectra(*spread_places(cube.shape, 16))
    return f"{crc32(glimpse.tobytes()):08x}{crc32(class_map.tobytes()):08x}"


def each_once(tallies: Sequence[Tally]) -> list[Tally]:
    """Drop the captures that are given again, and refuse one that comes with two counts."""
    firsts: dict[object, Tally] = {}
    for index, tally in enumerate(tallies):
        if firsts.setdefault(tally.fingerprint or index, tally) != tally:
            raise InputError(_("The same capture is given twice. Remove one."))
    return list(firsts.values())


def poorly_calibrated(tallies: Sequence[Tally]) -> bool:
    """Return whether the model is poor, or does not suit these captures taken together."""
    margin = Margin(*np.sum([tally.margin for tally in tallies], axis=0))
    return margin.narrow or any(
        each.poor_calibration and not each.margin.narrow for each in tallies
    )


def what_it_holds(cube: Cube, bodies: Bodies | None, loose_mites: int) -> Sample | None:
    """Return "bees" or "debris" by which covers more of the picture, or None if that is unclear."""
    if bodies is None or not bodies.mask.any():
        return "debris"
    places = spread_places(cube.shape, 2000)
    spectra = np.nan_to_num(few_bands(cube).spectra(*places))
    board = np.median(spectra[::10], axis=0)
    length = np.linalg.norm(board)
    light = spectra @ board / (length**2 or 1)
    tint = np.linalg.norm(spectra - np.outer(light, board), axis=1)
    shadows = (light > _DEEPEST_SHADOW) & (light < 1) & (tint < _TINTED * light * length)
    things = (np.linalg.norm(spectra - board, axis=1) > _STANDS_OUT * length) & ~shadows
    reach = 2 * round(_WING * bodies.radius / bodies.step) + 1
    near = cv2.dilate(bodies.mask.view(np.uint8), np.ones((reach, reach), np.uint8))
    debris = np.mean(things & (near[places[0] // bodies.step, places[1] // bodies.step] == 0))
    share = bodies.mask.mean() / (bodies.mask.mean() + debris)
    shed = bool(bodies.bees) and loose_mites > max(_FEW_SHED, len(bodies.bees))
    if share >= _MOSTLY_BEES and not shed:
        return "bees"
    strays = len(bodies.bees) < _STRAY_BEES
    return "debris" if strays and share <= (0.5 if shed else _MOSTLY_DEBRIS) else None


def agreed_sample(tallies: Sequence[Tally]) -> Sample | None:
    """Return what the captures hold; those that are unclear or show nothing have no say."""
    shown = [tally for tally in tallies if tally.mites or tally.sample != "debris"]
    votes = {tally.sample for tally in shown} - {None} if shown else {tallies[0].sample}
    return votes.pop() if len(votes) == 1 else None


def settled_sample(tallies: Sequence[Tally], sample: Sample | None, days: float | None) -> Sample:
    """Return the sample as given or as the captures show it, and refuse to guess."""
    if sample := sample or (
        "debris" if days is not None or not tallies else agreed_sample(tallies)
    ):
        return sample
    raise InputError(
        _("It is unclear whether this is a sample of bees or the debris of a board. Say which.")
    )
