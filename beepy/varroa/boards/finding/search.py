"""From one picture to its scale, its ranked candidates, and what is wrong with it."""

import os
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from beepy.errors import InputError
from beepy.io.images import checked_picture
from beepy.language import _
from beepy.varroa.boards.finding import scale
from beepy.varroa.boards.finding.candidates import find_candidates, judged, sigmoid
from beepy.varroa.boards.finding.detector import Detector, load_detector
from beepy.varroa.boards.finding.proposals import propose
from beepy.varroa.boards.finding.survey import Survey, blur, survey
from beepy.varroa.boards.finding.views import PROPOSER_MITE, Pyramid

DOUBTS = ("no_board", "blank")  # The faults that a mite disproves.
LEAST_SIZE = 10.0  # In pixels. A shorter mite has no outline to tell it from a crumb.
_GOOD_SIZE = 20.0
# Crumbs can suggest a quarter too much, which is allowed for where no mite speaks against them.
_LEAST_BY_CRUMBS = {"mites": LEAST_SIZE, "debris": 1.25 * LEAST_SIZE}
# Slides of wings have under 0.4, everyday photos up to 0.65, and most boards over 0.8.
_SOME_DEBRIS, _MUCH_DEBRIS = 0.4, 0.7
_SPARSE = 0.2  # A clean sheet with some handwriting has less on it.
# Plain mites show a board or a tray, even without debris. A busy picture has some by chance.
_SOME_MITES, _MANY_MITES = 3, 10
_SIZES = (3, 400)
_MOST_BLUR = 0.3  # A sharp photo has 0.1 to 0.2. At 0.33, half of the mites are doubted.


@dataclass(frozen=True)
class Search:
    """What was found in one picture.

    Attributes:
        mite_size: The length of a mite, in pixels.
        size_from: "given", "dpi", "mites", or "debris" if there were too few mites to measure.
        places: The x and y of each candidate, likeliest first.
        probabilities: The probability that each is a mite, down to 0.01.
        features: For each, the logit, the proposer's logit, the octaves by which it is longer than
            ``mite_size``, and its darkness, redness and yellowness.
        fault: Why the picture can give no verdict, or None: "coarse", "blurred", "no_board" if it
            shows something else, or "blank" if too little lies there to tell.
        closer: How many times closer to go, if the picture is coarse.
    """

    mite_size: float
    size_from: str
    places: np.ndarray
    probabilities: np.ndarray
    features: np.ndarray
    fault: str | None = None
    closer: float | None = None


def search_picture(
    rgb: np.ndarray,
    *,
    mite_size: float | None = None,
    dpi: float | None = None,
    detector: Detector | str | os.PathLike[str] | None = None,
) -> Search:
    """Find and rank what might be mites in a picture of a board.

    Args:
        rgb: The upright picture, as bytes of (rows, columns, 3), or grey.
        mite_size: A mite's length in pixels, to within a third. By default it is found.
        dpi: The file's resolution. It is used only if the picture bears it out.
        detector: A detector or its file, in place of the shipped one.

    Returns:
        The scale, the candidates and the picture's fault, if it has one.

    Raises:
        InputError: If the size is impossible or the detector's file is none.
    """
    if mite_size is not None and not _SIZES[0] <= mite_size <= _SIZES[1]:
        message = _("A mite's size must be from {least} to {most} pixels.")
        raise InputError(message.format(least=_SIZES[0], most=_SIZES[1]))
    detector, pyramid = load_detector(detector), Pyramid(_in_colour(rgb))
    surveyed = survey(detector, pyramid)
    size_from, odd_sized = "given", None
    if mite_size is None:
        seen, by_dpi = scale.witnesses(detector, pyramid), scale.length_from_dpi(dpi, rgb.shape)
        mite_size, size_from = scale.agreed_length(seen, surveyed.length, by_dpi)
        doubt = 0 if size_from == "debris" else 6  # The least logit that can outweigh the scale.
        odd_sized = seen[(seen[:, 4] > doubt) & (abs(np.log2(seen[:, 2] / mite_size)) < 1.5)]
    length = scale.corrected(detector, pyramid, mite_size) if size_from == "given" else mite_size
    edges = blur(pyramid, length)
    found = find_candidates(detector, pyramid, max(length, 8), edges, odd_sized)
    probabilities = sigmoid(found.features[:, 0])
    fault = _fault(length, edges, surveyed, probabilities, size_from)
    if fault == "blank" and surveyed.length < _LEAST_BY_CRUMBS.get(size_from, 0):
        # Too few mites bear the scale out, so the crumbs are believed.
        fault, size_from, mite_size, length = "coarse", "debris", surveyed.length, surveyed.length
    closer = round(_GOOD_SIZE / length, 1) if fault == "coarse" else None
    return Search(
        float(mite_size), size_from, found.places, probabilities, found.features, fault, closer
    )


def _fault(
    length: float, edges: float, surveyed: Survey, probabilities: np.ndarray, size_from: str
) -> str | None:
    busy = surveyed.covered > _SPARSE
    few_mites = (probabilities > 0.9).sum() < (_MANY_MITES if busy else _SOME_MITES)
    enough = _SOME_DEBRIS if size_from == "dpi" else _MUCH_DEBRIS
    no_board = "no_board" if few_mites and busy and surveyed.debris < _SOME_DEBRIS else None
    blank = "blank" if few_mites and surveyed.debris < enough else None
    coarse = "coarse" if length < LEAST_SIZE else None
    blurred = "blurred" if edges > _MOST_BLUR else None
    if size_from == "given":
        return coarse or blurred or no_board or blank
    # A size that was found means little in what may be no board.
    return no_board or coarse or blank or blurred


def size_at(
    rgb: np.ndarray,
    x: float,
    y: float,
    *,
    detector: Detector | str | os.PathLike[str] | None = None,
) -> float | None:
    """Measure the mite under a tap.

    Args:
        rgb: The upright picture.
        x: The tap's column. It may be up to a mite's length off.
        y: The tap's row.
        detector: A detector or its file, in place of the shipped one.

    Returns:
        The mite's length in pixels, or None if nothing like a mite is there.
    """
    detector = load_detector(detector)
    corner = np.maximum(np.array([x, y]) - 384, 0).astype(int)
    around = rgb[corner[1] : max(int(y) + 384, 0), corner[0] : max(int(x) + 384, 0)]
    if not around.size:
        return None
    pyramid, proposer = Pyramid(_in_colour(around)), partial(detector.run, "proposer")
    lengths = PROPOSER_MITE * 2.0 ** np.arange(-0.5, 4, 0.5)
    proposed = np.concatenate([propose(proposer, pyramid, length) for length in lengths])
    away = np.hypot(*(proposed[:, :2] + corner - (x, y)).T) / proposed[:, 2]
    seen = judged(detector, pyramid, proposed[away < 1.2])
    worth = sigmoid(seen[:, 4]) * np.exp(-(away[away < 1.2] ** 2))
    return float(seen[worth.argmax(), 2]) if worth.max(initial=0) > 0.02 else None


def _in_colour(picture: np.ndarray) -> np.ndarray:
    checked_picture(picture)
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB) if picture.ndim == 2 else picture
