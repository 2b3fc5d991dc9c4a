"""The unchecked count, and how far off it may be."""

import math
from dataclasses import dataclass

import numpy as np

# Another camera or other debris moves all logits together, which no number of mites averages out.
# docs/methods/boards.md says how these were measured.
_SHIFTS = {-1: -4.0, 1: 2.0}
_HIDDEN = 0.15  # The share of mites that lie under debris or look like none.


@dataclass(frozen=True)
class Estimate:
    """A count that nobody has checked.

    Attributes:
        count: The likeliest number of mites.
        low: The fewest that are plausible.
        high: The most that are plausible.
    """

    count: int
    low: int
    high: int


def estimate(probabilities: np.ndarray) -> Estimate:
    """Estimate the mites among candidates.

    Args:
        probabilities: Those of all candidates of a board, from one picture or several.

    Returns:
        The count and its range.

    Examples:
        >>> estimate(np.array([0.9999, 0.9999, 0.9999, 0.99, 0.9, 0.4, 0.05]))
        Estimate(count=5, low=3, high=8)
    """
    chances = np.asarray(probabilities, float)

    def bound(sign: int) -> float:
        odds = math.exp(_SHIFTS[sign])
        shifted = chances * odds / (1 + chances * (odds - 1))
        return shifted.sum() + sign * math.sqrt((shifted * (1 - shifted)).sum())

    count = int((chances >= 0.5).sum())
    low, high = math.floor(bound(-1)), math.ceil(bound(1) * (1 + _HIDDEN))
    return Estimate(count, max(0, min(low, count)), max(high, count + 1))
