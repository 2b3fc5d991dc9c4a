"""Find and measure every forewing of a picture."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from beepy.forewing.wing import Wing
from beepy.io.images import checked_picture, read_pages
from beepy.threads import thread_count
from beepy.wings.finding import finder
from beepy.wings.finding.frame import Frame, as_complex
from beepy.wings.finding.inputs import FINDER_SIZES
from beepy.wings.finding.landmarker import SURE, Sighting, refine, sight
from beepy.wings.finding.networks import SHIPPED, Networks, open_networks
from beepy.wings.finding.overlap import is_overlapped
from beepy.wings.finding.quality import check

_SMALL_PIXELS = 100_000


def find_wings(
    picture: str | os.PathLike[str] | np.ndarray,
    *,
    file: str = "",
    page: int = 0,
    networks: str | os.PathLike[str] = SHIPPED,
) -> list[Wing]:
    """Find the forewings in a scan or photo, at any angle and scale, and place their landmarks.

    The paper may be coloured or mottled, and the veins light on a dark ground, as in a negative.

    Args:
        picture: A picture file, whose pages are all searched, or an 8-bit grey or RGB array.
        file: What the wings give as their source. By default the file's path.
        page: The page that the wings of an array give as their source, counted from 0.
        networks: A folder of networks that were trained anew, in place of those shipped.

    Returns:
        The wings in reading order. Those that cannot be measured are listed too, with their
        ``reason``: folded, overlapped, torn, cut short, obscured, vein not seen, too coarse
        (under about 520 dpi, or blurred), or unlike a forewing.

    Raises:
        InputError: If the file or the array is no picture.

    Examples:
        >>> from beepy.demo import draw_slide
        >>> wings = find_wings(draw_slide(wings=3).picture)
        >>> [wing.used for wing in wings], wings[0].landmarks.shape
        ([True, True, True], (19, 2))
    """
    opened = open_networks(Path(networks))
    if isinstance(picture, np.ndarray):
        return _measure(_grey(picture), file, page, opened)
    return [
        wing
        for number, grey in enumerate(read_pages(picture))
        for wing in _measure(grey, file or os.fspath(picture), number, opened)
    ]


def _grey(picture: np.ndarray) -> np.ndarray:
    picture = np.ascontiguousarray(checked_picture(picture))
    return picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def _measure(picture: np.ndarray, file: str, page: int, networks: Networks) -> list[Wing]:
    """Measure dark veins on a light ground or, if that gives nothing to use, the reverse."""
    wings = _dark_veined(picture, file, page, networks)
    if not any(wing.used for wing in wings):
        reversed_wings = _dark_veined(~picture, file, page, networks)
        wings = max(wings, reversed_wings, key=lambda some: (sum(w.used for w in some), len(some)))
    return _in_reading_order(wings)


def _dark_veined(picture: np.ndarray, file: str, page: int, networks: Networks) -> list[Wing]:
    def measure(sighting: Sighting) -> Wing | None:
        exact, errors = refine(picture, sighting, networks)
        others = [other for other in sightings if other is not sighting]
        checked = check(exact, errors, picture, is_overlapped(exact, others, picture, networks))
        return Wing(file, *checked, page=page, picture_height=len(picture)) if checked else None

    with ThreadPoolExecutor(thread_count()) as pool:
        sightings = _search(picture, networks, pool)
        return [wing for wing in pool.map(measure, sightings) if wing]


def _search(picture: np.ndarray, networks: Networks, pool: ThreadPoolExecutor) -> list[Sighting]:
    """Search from the smallest scale up, until the wings found have outgrown the finder."""
    pyramid = finder.halvings(picture)
    found: list[Sighting] = []
    scales = list(finder.scales(picture.shape))
    # The small scales are cheap, so they are shared out at once, needed or not.
    small = [scale for scale in scales if picture.size * scale**2 < _SMALL_PIXELS]
    ahead = pool.map(lambda scale: finder.propose(pyramid, scale, networks), small)
    for scale in scales:
        # A doubtful sighting must not end the search before the real wings come into scale.
        sure = [Frame.of(sighting.points) for sighting in found if sighting.logit > SURE]
        if sure and min(frame.size for frame in sure) * scale > 1.15 * FINDER_SIZES[1]:
            break
        known = _Places(sure)
        frames = next(ahead) if scale in small else finder.propose(pyramid, scale, networks)
        proposals = [frame for frame in frames if known.add(frame)]
        found += filter(None, pool.map(lambda frame: sight(picture, frame, networks), proposals))
    distinct = _Places([])
    best_first = sorted(found, key=lambda sighting: -sighting.logit)
    return [sighting for sighting in best_first if distinct.add(Frame.of(sighting.points))]


class _Places:
    """Frames of which no two are the same wing."""

    def __init__(self, frames: list[Frame]) -> None:
        self._centres = np.array([frame.centre for frame in frames], complex)
        self._axes = np.array([frame.axis for frame in frames], complex)

    def add(self, frame: Frame) -> bool:
        """Keep the frame and return True, unless it is a wing that is already here."""
        apart = (frame.centre - self._centres) / self._axes
        near = np.hypot(apart.real / 0.25, apart.imag / 0.1) < 1
        if (near & (np.abs(np.angle(frame.axis / self._axes)) < 0.35)).any():
            return False
        self._centres = np.append(self._centres, frame.centre)
        self._axes = np.append(self._axes, frame.axis)
        return True


def _in_reading_order(wings: list[Wing]) -> list[Wing]:
    """Sort into rows from the top, each from the left. A row is about as tall as its first wing."""
    frames = [Frame.of(as_complex(wing.landmarks)) for wing in wings]
    keys, row, row_ends = {}, 0, -np.inf
    for wing, frame in sorted(
        zip(wings, frames, strict=True), key=lambda pair: pair[1].centre.imag
    ):
        if frame.centre.imag > row_ends:
            row += 1
            row_ends = frame.centre.imag + max(0.75 * abs(frame.axis.imag), 0.3 * frame.size)
        keys[wing] = row, frame.centre.real
    return sorted(wings, key=keys.__getitem__)
