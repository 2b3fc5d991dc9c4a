"""The shapes in a mask of bee pixels: bodies without their legs, piles, and small scraps.

Lengths are in radii of the largest circle that fits in a bee, which is 2.2 mm.
"""

from typing import NamedTuple, Self

import cv2
import numpy as np

from beepy.cube.engine import floats
from beepy.varroa.counting.blobs import ellipse_axes
from beepy.varroa.scoring import number_blobs

_LEG = 0.4
_OVAL = 0.9  # A lone bee fills so much of the ellipse with its moments, and two at an angle less.
_PILE_REACH, _PILED = 4, 0.8  # Scattered bees cover less of any square that reaches so far.
_THICK, _THICK_SHARE = 2.1, 0.2  # Bees that only touch are seldom so far from their outline.


class Silhouettes(NamedTuple):
    """Body pixels as rows and columns, the blob of each, and each blob's size and shape."""

    points: np.ndarray
    owners: np.ndarray
    areas: np.ndarray
    radii: np.ndarray
    elongations: np.ndarray
    oval: np.ndarray

    @classmethod
    def of(cls, mask: np.ndarray, radius: float, step: int) -> Self:
        """Measure the blobs of a thinned mask that are thick enough to be bees, in full pixels."""
        solid = _solid(mask)
        depth = _depth(solid)
        places = np.flatnonzero(_opened(depth, _LEG * radius / step + 0.5))
        # Blobs are taken before the wearing away, which can part a body at its waist.
        count, numbers = number_blobs(solid)
        owners = numbers.ravel()[places]
        radii = np.zeros(count + 1, np.float32)
        np.maximum.at(radii, owners, depth.ravel()[places] * step)
        thick = radii > 0
        owners = (np.cumsum(thick) - 1)[owners]
        points = np.column_stack(np.divmod(places, mask.shape[1]))
        long, short = ellipse_axes(points, owners)
        cells = np.bincount(owners)
        oval = cells > _OVAL * np.pi * long * short
        return cls(points, owners, cells * step**2, radii[thick], long / short, oval)


def inner_radius(masks: list[np.ndarray], labelled: list[np.ndarray]) -> float:
    """Return the inner radius of the thinner blobs under the labels, or 0 if there is none."""
    radii = []
    for mask, bees in zip(masks, labelled, strict=True):
        solid = _solid(mask)
        count, numbers = number_blobs(solid)
        deepest = np.zeros(count + 1, np.float32)
        np.maximum.at(deepest, numbers[mask], _depth(solid)[mask])
        radii += deepest[numbers[bees & mask]].tolist()
    # Bees that lie side by side make a blob thicker, never thinner.
    return float(np.percentile(radii, 25)) if radii else 0.0


def is_pile(bodies: np.ndarray, radius: float) -> bool:
    """Return whether bodies of this radius cover a wide square, or make a blob too thick."""
    side = 2 * round(_PILE_REACH * radius) + 1
    if cv2.blur(floats(bodies), (side, side), borderType=cv2.BORDER_CONSTANT).max() > _PILED:
        return True
    depth, thick = _depth(bodies), _THICK * radius
    return bool(depth.max() > thick and _opened(depth, thick).sum() > _THICK_SHARE * bodies.sum())


def scraps(mask: np.ndarray, bodies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the points and owners of the blobs that hold no body and that no edge has cut."""
    count, numbers = number_blobs(_solid(mask))
    kept = np.arange(count + 1) > 0
    for touched in numbers[bodies], numbers[[0, -1]], numbers[:, [0, -1]]:
        kept[touched] = False
    places = np.flatnonzero(kept.take(numbers))
    owners = (np.cumsum(kept) - 1)[numbers.ravel()[places]]
    return np.column_stack(np.divmod(places, mask.shape[1])), owners


def _solid(mask: np.ndarray) -> np.ndarray:
    """Fill the specks that hair and glints leave, which would eat a body away from inside."""
    return mask | (cv2.medianBlur(mask.view(np.uint8), 3) > 0)


def _depth(solid: np.ndarray) -> np.ndarray:
    """Return each pixel's distance to the outside, which includes the picture's edge."""
    return cv2.distanceTransform(np.pad(solid, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]


def _opened(depth: np.ndarray, radius: float) -> np.ndarray:
    """Return what a disc can cover inside a mask, given the mask's ``_depth``."""
    from_core = cv2.distanceTransform((depth <= radius).view(np.uint8), cv2.DIST_L2, 5)
    return (from_core <= radius) & (depth > 0)
