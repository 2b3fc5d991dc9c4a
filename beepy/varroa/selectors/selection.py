"""Choose the few bands that a cheap camera needs to find mites."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from beepy.cube.label import Label
from beepy.cube.labelled import LabelledCube
from beepy.errors import InputError
from beepy.language import counted
from beepy.progress import Progress, silent
from beepy.threads import quiet_blas
from beepy.varroa.band_matching import match_bands
from beepy.varroa.bands import Bands, BandSet
from beepy.varroa.calibration_inputs import CubeLike, LabelsLike, labelled_cubes, with_shared_bands
from beepy.varroa.detectors import detector_class
from beepy.varroa.model import check_units
from beepy.varroa.scoring import Score
from beepy.varroa.selectors import Round, selector
from beepy.varroa.selectors.candidates import candidate_bands, too_close
from beepy.varroa.selectors.search import RIVALS, Attempt, Search

if TYPE_CHECKING:
    import pandas

MOST_BANDS = 100
_FEW_PIXELS = 20
_MOST_SEARCHED = 12  # What the paper's R2 selection needed.


@dataclass(frozen=True, eq=False)
class BandSelection:
    """Chosen bands, and how they were chosen. Pass it to ``calibrate`` as ``bands=``.

    Attributes:
        method: The selector.
        bands: The bands or filters, in their order of choice.
        r2: The share of the mite-or-rival variance that the first band explains, the first two...
        against: The rivals that the mites were told from.
        score: Of the detector on these bands, against the calibration's own labels.
        tried: The score for each number of bands that was tried.
        candidates: All that could be chosen.
        correlations: Of each candidate with mite-or-rival.
        rounds: Those of COVPROC, in the cube's band numbers.
        simulated: Whether any cube was simulated.
        warnings: What a user should hear before trusting it.
    """

    method: str
    bands: BandSet
    r2: tuple[float, ...]
    against: str
    score: Score
    tried: dict[int, Score]
    candidates: BandSet
    correlations: np.ndarray
    rounds: tuple[Round, ...]
    simulated: bool
    warnings: tuple[str, ...]

    @property
    def numbers(self) -> list[int]:
        """The band numbers, from 0, in their order of choice."""
        return list(self.bands.numbers)

    @property
    def wavelengths(self) -> list[float] | None:
        """Their centres in nanometres, or None if the cube gives none."""
        return None if self.bands.wavelengths is None else list(self.bands.wavelengths)

    def table(self) -> "pandas.DataFrame":
        """Return a row for each band, in their order of choice.

        Returns:
            The columns ``band``, ``nm``, ``width_nm`` and ``r2``.
        """
        import pandas

        columns = {"band": self.numbers, "nm": self.wavelengths, "width_nm": self.bands.widths}
        return pandas.DataFrame(columns | {"r2": self.r2})

    def to_dict(self) -> dict[str, Any]:
        """Return what ``beepy varroa bands --json`` prints.

        Returns:
            Plain values, fit for JSON.
        """
        return {
            "method": self.method,
            "wavelengths": self.wavelengths,
            "numbers": self.numbers,
            "width": self.bands.widths[0],
            "bands": str(self.bands),
            "r2": list(self.r2),
            "against": self.against,
            "rounds": [list(round_.numbers) for round_ in self.rounds],
            "score_on_own_labels": self.score.to_dict(),
            "tried": [{"count": count} | score.to_dict() for count, score in self.tried.items()],
            "simulated": self.simulated,
            "warnings": list(self.warnings),
        }

    def __repr__(self) -> str:
        return f"<BandSelection {self.method}: {self.bands}{' (simulated)' * self.simulated}>"


def select_bands(
    cubes: CubeLike | Sequence[CubeLike],
    labels: LabelsLike | Sequence[LabelsLike],
    method: str | None = None,
    *,
    count: int | None = 4,
    exclude: Bands = None,
    keep_unreliable: bool = False,
    width: float = 0.0,
    spacing: float = 0.0,
    against: str | None = None,
    detector: str = "auto",
    seed: int = 0,
    progress: Progress = silent,
    **settings: Any,
) -> BandSelection:
    """Choose bands that tell mites from all else, on the calibration cubes alone.

    Args:
        cubes: One cube or a list, as for ``calibrate``.
        labels: The labels of each cube.
        method: ``"r2"`` or ``"covproc"``; R2 unless a setting of COVPROC is given.
        count: How many, up to 100; None for the fewest, up to 12, that find every mite without a
            false alarm, also in light a fifth dimmer or a quarter brighter.
        exclude: Bands that may not be chosen, written as for ``bands=``: ``"600-650"``.
        keep_unreliable: Allow bands three times as noisy as the rest, and a Specim IQ's last ten.
        width: Choose filters of this full width in nanometres, in place of single bands.
        spacing: The least distance between two centres, in nanometres.
        against: What to tell the mites from: ``"everything"`` labelled, that with its
            ``"lookalikes"`` stressed, or ``"bees"`` as in the paper. By default these are tried in
            turn until the detector makes no error.
        detector: The method that judges the bands.
        seed: Chooses the pixels that are sampled.
        progress: Hears of each step.
        **settings: For R2, ``start`` and ``latent_variables``; for COVPROC, ``rounds``, ``order``
            and ``criterion``, as for ``estimators.R2Selector`` and ``CovprocSelector``.

    Returns:
        The bands in their order of choice, and how they were chosen.

    Raises:
        InputError: If the labels or settings cannot be used, or no band is left to choose.

    Examples:
        >>> from beepy.demo import simulate_capture
        >>> capture = simulate_capture(scene="calibration", size=128)
        >>> selection = select_bands(capture.cube, capture.labels, count=3, width=20, spacing=50)
        >>> len(selection.wavelengths), selection.score.f1
        (3, 1.0)
    """
    method = method or ("covproc" if settings.keys() & _settings("covproc") else "r2")
    _check(method, count, against, settings)
    detector_class(detector)
    if seed < 0:
        raise InputError(f"The seed is {seed}: give a whole number from 0.")
    progress(0.0, "Checking the labels")
    examples = labelled_cubes(cubes, labels)
    first = with_shared_bands([cube for cube, _ in examples])
    offered = candidate_bands(first, exclude=exclude, keep_unreliable=keep_unreliable, width=width)
    if count and count > len(offered):
        raise InputError(
            f"{first.name}: {count} bands are asked for, of only {len(offered)} that may be chosen."
        )
    for cube, _ in examples:
        check_units(cube, first.units)
    views = [LabelledCube(match_bands(c, offered, first.shape[2]), at) for c, at in examples]
    clashes = too_close(offered.wavelengths, spacing, first.name)
    select = partial(selector(method), clashes=clashes, **settings)
    search = Search(views, select, against, detector, seed)

    counts = [int(count)] if count else range(1, min(_MOST_SEARCHED, len(offered)) + 1)
    attempts: list[Attempt] = []
    for wanted in counts:
        progress(0.1 + 0.9 * len(attempts) / len(counts), f"Choosing {wanted} bands")
        with quiet_blas():
            attempts.append(search.best(wanted))
            enough = count is None and search.has_margin(attempts[-1])
        if enough or len(attempts[-1].choice.bands) < wanted:
            break
    best = attempts[-1] if enough else max(attempts, key=lambda attempt: attempt.merit)
    progress(1.0, "Chosen")
    return BandSelection(
        method,
        offered.subset(best.choice.bands),
        tuple(best.choice.r2),
        best.against,
        best.score,
        {len(attempt.choice.bands): attempt.score for attempt in attempts},
        offered,
        best.products.correlations,
        tuple(replace(r, numbers=offered.subset(r.numbers).numbers) for r in best.choice.rounds),
        any(cube.simulated for cube, _ in examples),
        tuple(_warnings(examples, best, count)),
    )


def _settings(method: str) -> set[str]:
    return inspect.signature(selector(method)).parameters.keys() - {"products", "count", "clashes"}


def _check(method: str, count: int | None, against: str | None, settings: dict[str, Any]) -> None:
    if against not in (None, *RIVALS):
        raise InputError(f"Unknown rivals {against!r}. Choose from {', '.join(RIVALS)}.")
    if count is not None and count not in range(1, MOST_BANDS + 1):
        raise InputError(
            f"The count is {count}: choose from 1 to {MOST_BANDS} bands, or None for the fewest."
        )
    own = _settings(method)
    if strays := settings.keys() - own:
        raise InputError(f"{method} has no setting {min(strays)!r}, only {', '.join(sorted(own))}.")


def _warnings(examples: list[LabelledCube], best: Attempt, count: int | None) -> list[str]:
    warnings = [warning for cube, _ in examples for warning in cube.warnings]
    if (pixels := sum(np.count_nonzero(at == Label.MITE) for _, at in examples)) < _FEW_PIXELS:
        warnings.append(f"With only {pixels} mite pixels, noise may choose the bands. Label more.")
    if count and (found := len(best.choice.bands)) < count:
        warnings.append(
            f"Only {found} of {count} bands could be chosen. Lower the spacing, or allow more "
            "bands or rounds."
        )
    if (score := best.score).f1 < 1:
        warnings.append(
            f"Even on the calibration these bands find {score.hits} of {score.targets} mites, with "
            f"{score.false_alarms} false ones. Check the labels, or take more bands."
        )
    if best.strays:
        warnings.append(
            f"On unlabelled pixels these bands see {counted(best.strays, 'mite')} where all the "
            "bands see none. Label those places, or take more bands."
        )
    return warnings
