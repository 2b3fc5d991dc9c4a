"""Count the bees in a picture, whatever method finds the mites.

Pixels are told apart on a few bands of a thinned picture. Legs and crumbs are worn away, and each
remaining blob holds as many bees as its area has room for, so that bees may touch.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median_high, median_low
from typing import NamedTuple, Self

import cv2
import numpy as np

from beepy.cube import Cube
from beepy.cube.engine import floats
from beepy.cube.glances import few_bands, middle, spread_places, usable_spectra
from beepy.cube.label import Label
from beepy.cube.labelled import LabelledCube, draw_spectra
from beepy.cube.projections import project
from beepy.language import N_
from beepy.varroa.counting.blobs import centres, ellipse_axes, share_out
from beepy.varroa.counting.silhouettes import Silhouettes, inner_radius, is_pile, scraps
from beepy.varroa.scoring import number_blobs
from beepy.whitening import whitening_of

_PIXELS_PER_CLASS, _PIXELS_PER_BLOB = 5000, 40
_STRIP_PIXELS = 2**17
# Lengths are in radii of the largest circle that fits in a bee, which is 2.2 mm.
_STEP = 0.3
_STRIPE = 0.25  # Half the width of the stripes and patches that a guess leaves out of a body.
_WORKER_AREA = 9.5  # A body of 45 mm2, in square radii.
_WORKER_ELONGATION = 2.8  # Its length over its width.
_STUBBY = 1.4  # Two bees side by side are less elongated, and one is more.
_SLENDER = 3.6  # Two bees head to tail are more elongated.
_PALE = 0.1  # Of the way from the mean bee to the background.
_UNLIKE = 2  # Times the usual blob's median squared distance from the mean bee.
_FULLEST = 0.8  # Bees in one layer cover less of a picture than this.
_NEAREST_BOARD = 0.4  # Of ``usual``. Taking out a board any nearer takes parts of the bees too.
_SMALLEST, _LOST_SHARE = 0.1, 0.25  # Of a bee's area, and of the counted area.
_RESIZED = 1.5  # Of a bee's length. Beyond it, bees are lost or parted.
_PILE = N_(
    "The bees lie in a heap, among dark debris, in shadow or on a board of their colour, and "
    "cannot be counted. Spread them out on a clean white board, or enter their number."
)
_PAIRED = N_(
    "The calibration's bees all seem to touch, so bees cannot be counted. "
    "Calibrate on a capture in which some lie apart, or enter their number."
)
_DISTANCE = N_(
    "The bees are far larger or smaller than in the calibration, and cannot be counted. Capture "
    "them from the calibration's distance, or enter their number."
)


@dataclass(frozen=True)
class Bee:
    """Where a counted bee lies; roughly so where bees touch.

    Attributes:
        row: Its centre's row in the upright picture.
        column: Its centre's column.
    """

    row: float
    column: float


class Bodies(NamedTuple):
    """The bees of a picture, and a mask of their bodies at every ``step``-th pixel.

    ``scale`` is their length over the calibration's, and ``radius`` one body's in pixels. Where
    they cannot be counted there are no ``bees``, and ``doubt`` says why.
    """

    bees: tuple[Bee, ...]
    mask: np.ndarray
    step: int
    radius: float
    scale: float = 1.0
    doubt: str = ""

    def cover(self, row: float, column: float) -> bool:
        """Return whether this upright place is on a bee."""
        rows, columns = self.mask.shape
        place = min(round(row / self.step), rows - 1), min(round(column / self.step), columns - 1)
        return bool(self.mask[place])

    @property
    def room_for(self) -> float:
        """The bees as counted or, failing that, as many workers as the mask has room for."""
        return len(self.bees) or self.mask.sum() * (self.step / self.radius) ** 2 / _WORKER_AREA

    def lie_on_background(self, labels: np.ndarray) -> bool:
        """Return whether these labels call more of the bodies background than bee."""
        under = labels[:: self.step, :: self.step][self.mask]
        return bool((under == Label.BACKGROUND).sum() > (under == Label.BEE).sum())

    def spectra(self, cube: Cube) -> np.ndarray:
        """Return the spectra of at most 1,000 pixels well inside the bodies."""
        rows, columns = np.nonzero(cv2.erode(self.mask.view(np.uint8), np.ones((3, 3))))
        thinned = slice(None, None, 1 + len(rows) // 1000)
        return usable_spectra(cube, (rows[thinned] * self.step, columns[thinned] * self.step))


@dataclass(frozen=True, eq=False)
class BeeCounter:
    """What a bee looks like and how large it is.

    Attributes:
        mean, whitening: ``(spectrum - mean) @ whitening`` has unit variance among bee pixels.
        others: (classes, bands) mean spectra of wings and background.
        usual, limit: The squared whitened distances that 90% and nearly all bee pixels stay within.
        radius, area: One bee's inner radius and area, in pixels.
        elongation: Its length over its width.
    """

    mean: np.ndarray
    whitening: np.ndarray
    others: np.ndarray
    usual: float
    limit: float
    radius: float = 0.0
    area: float = 0.0
    elongation: float = _WORKER_ELONGATION

    @classmethod
    def fit(cls, examples: Sequence[LabelledCube], *, seed: int = 0) -> Self | None:
        """Learn from the bee labels, which may be mere strokes; None if there are none."""
        rng = np.random.default_rng(seed)
        views = [LabelledCube(few_bands(cube), labels) for cube, labels in examples]
        # A few strokes show too little of a bee: complete them from a first, loose guess.
        rough = cls._from_spectra(views, rng, shrinkage=0.5)
        if rough is None:
            return None
        rough = replace(rough, limit=float(np.finfo(np.float32).max))
        completed = [LabelledCube(view.cube, rough._completed(view)) for view in views]
        counter = cls._from_spectra(completed, rng, shrinkage=0.02) or rough
        sized = counter._measured(views)
        if sized and sized.flaw:  # With its wings, one bee is as round as two side by side.
            parted = [LabelledCube(view.cube, counter._with_wings(view)) for view in completed]
            bare = cls._from_spectra(parted, rng, shrinkage=0.02)
            return (bare and bare._measured(views)) or sized
        return sized

    def find(self, cube: Cube, mites: np.ndarray) -> Bodies:
        """Find the bees in a cube of the model's bands, given the mask of its mites."""
        step = self._step
        thinned = slice(None, None, step)
        thin = few_bands(cube).crop(thinned, thinned)
        mask = self._bee_pixels(thin) | mites[thinned, thinned]
        blobs = Silhouettes.of(mask, self.radius, step)
        # The picture's own lone bees are the best measure: the camera may have moved a little.
        lone = self._lone_areas(blobs)
        area = median_high([self.area, self.area, *lone.tolist()])
        counts = np.rint(blobs.areas / area).astype(int).clip(max=np.bincount(blobs.owners))

        counted = counts[blobs.owners] > 0
        points, owners = blobs.points[counted], (np.cumsum(counts > 0) - 1)[blobs.owners[counted]]
        bodies = np.zeros(mask.shape, bool)
        bodies[*points.T] = True
        scale = float(area / self.area) ** 0.5
        found = Bodies((), bodies, step, self.radius * scale, scale)
        if doubt := self._doubt(found, lone[lone > area / 2] / area):
            return found._replace(doubt=doubt)
        if self._too_small(thin, mask, bodies):
            return found._replace(doubt=_DISTANCE)
        if self._unlike_bees(thin, points, owners, counts[counts > 0]):
            return found._replace(doubt=_PILE)
        points *= step
        each = share_out(points, owners, counts[counts > 0])
        return found._replace(bees=tuple(Bee(*place) for place in centres(points, each)))

    @property
    def flaw(self) -> str:
        """Why the calibration did not show the size of one bee, if so; not yet translated."""
        return _PAIRED if self.elongation < _STUBBY else ""

    def _lone_areas(self, blobs: Silhouettes) -> np.ndarray:
        """Return the areas of the blobs that have the shape of one bee, at any size."""
        # Two bees side by side have the slimness of one larger bee, but not its elongation.
        slimness = blobs.areas / blobs.radii**2 / (self.area / self.radius**2)
        shape = np.log([slimness, blobs.elongations / self.elongation])
        lone = (np.abs(shape) < np.log([[1.4], [1.3]])).all(axis=0) & blobs.oval
        return blobs.areas[lone]

    def _unlike_bees(
        self, cube: Cube, points: np.ndarray, owners: np.ndarray, counts: np.ndarray
    ) -> bool:
        """Return whether a blob with room for several bees is rather crumbs or a deep shadow."""
        if not (counts > 1).any():
            return False
        distances = self._distances(cube, points, owners)
        # The other blobs share its light and noise.
        usual = median_low([1, *distances.tolist()])
        return bool(distances[counts > 1].max() > _UNLIKE * usual)

    def _too_small(self, cube: Cube, mask: np.ndarray, bodies: np.ndarray) -> bool:
        """Return whether much that has a bee's colour and shape was too small to be counted."""
        points, owners = scraps(mask, bodies)
        cell = self._step**2 / self.area
        areas, most = np.bincount(owners) * cell, _LOST_SHARE * (1 + bodies.sum() * cell)
        if areas[areas > _SMALLEST].sum() <= most:
            return False
        long, short = ellipse_axes(points, owners)
        alike = (long > _STUBBY * short) & (self._distances(cube, points, owners) < _UNLIKE)
        return bool(areas[alike & (areas > _SMALLEST)].sum() > most)

    def _distances(self, cube: Cube, points: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """Return each blob's median squared distance from the mean bee; about 1 for a bee."""
        distances = np.zeros(owners.max() + 1)
        every = slice(
            None, None, 1 + len(points) // (_PIXELS_PER_CLASS + _PIXELS_PER_BLOB * len(distances))
        )
        white = np.nan_to_num((cube.spectra(*points[every].T) - self.mean) @ self.whitening)
        squares, owners = (white**2).sum(axis=1), owners[every]
        order = np.lexsort((squares, owners))
        blobs, starts, sizes = np.unique(owners[order], return_index=True, return_counts=True)
        distances[blobs] = squares[order[starts + sizes // 2]]
        return distances / (self.usual / 3 or 1)

    def _doubt(self, bodies: Bodies, lone_areas: np.ndarray) -> str:
        """Return why these bodies cannot be counted, if so."""
        if self.flaw and bodies.mask.any():
            return self.flaw
        if is_pile(bodies.mask, bodies.radius / bodies.step):
            return _PILE
        own = float(np.median(lone_areas)) ** 0.5 if len(lone_areas) else 1
        return _DISTANCE if abs(np.log([bodies.scale, own])).max() > np.log(_RESIZED) else ""

    @property
    def _step(self) -> int:
        return max(1, round(_STEP * self.radius))

    @classmethod
    def _from_spectra(
        cls, views: Sequence[LabelledCube], rng: "np.random.Generator", *, shrinkage: float
    ) -> Self | None:
        bees, *others = (
            draw_spectra(views, [labels == label for _, labels in views], _PIXELS_PER_CLASS, rng)
            for label in (Label.BEE, Label.WING, Label.BACKGROUND)
        )
        if not len(bees):
            return None
        mean = bees.mean(axis=0)
        # The second term allows for shade, and for a lamp that has dimmed.
        covariance = (bees - mean).T @ (bees - mean) / len(bees) + 0.15**2 * np.outer(mean, mean)
        ridge = shrinkage * covariance.diagonal().mean() or 1.0
        whitening = whitening_of(covariance + ridge * np.eye(len(mean)))
        distances = (((bees - mean) @ whitening) ** 2).sum(axis=1)
        usual, most = np.percentile(distances, [90, 98]).tolist()
        means = np.reshape([other.mean(axis=0) for other in others if len(other)], (-1, len(mean)))
        return cls(floats(mean), floats(whitening), floats(means), usual, max(2 * most, 16.0))

    def _completed(self, view: LabelledCube) -> np.ndarray:
        """Return the labels with the rest of the bees, but not with dark specks or a mesh."""
        cube, labels = view
        guess, bees = self._bee_pixels(cube), labels == Label.BEE.value
        solid = cv2.erode(guess.view(np.uint8), np.ones((3, 3))) > 0
        numbers = number_blobs(solid)[1]
        areas = np.bincount(numbers.ravel())
        if not len(labelled := areas[numbers[solid & bees]]):
            return labels
        large = solid & (areas[numbers] >= middle(labelled) / 4)
        side = 2 * round(_STRIPE * inner_radius([guess], [bees])) + 1
        closed = cv2.morphologyEx(guess.view(np.uint8), cv2.MORPH_CLOSE, np.ones((side, side)))
        numbers = number_blobs(cv2.erode(closed, np.ones((3, 3))) > 0)[1]
        return np.where(
            np.isin(numbers, np.unique(numbers[large])) & (labels == 0), Label.BEE, labels
        )

    def _with_wings(self, view: LabelledCube) -> np.ndarray:
        """Return the labels with wings where a bee's pixels are part of the way to the board."""
        cube, labels = view
        if not len(self.others):
            return labels
        way = self.others[-1] - self.mean
        along = project(cube, way[:, None], -self.mean @ way[:, None])[..., 0]
        return np.where((labels == Label.BEE) & (along > _PALE * (way @ way)), Label.WING, labels)

    def _bee_pixels(self, cube: Cube) -> np.ndarray:
        rivals = (self.others - self.mean) @ self.whitening
        mask = np.empty(cube.shape[:2], bool)
        for place, strip in cube.strips(_STRIP_PIXELS):
            planes = project(strip, self.whitening, -self.mean @ self.whitening)
            bee = np.einsum("ijk,ijk->ij", planes, planes) < self.limit
            for rival in rivals:
                bee &= _nearer_bee(planes, rival)
            for rival in self._backdrop(planes, covered=bee.mean() > _FULLEST):
                bee &= _nearer_bee(planes, rival)
            mask[place] = bee
        return mask

    def _backdrop(self, white: np.ndarray, *, covered: bool) -> list[np.ndarray]:
        """Return a whitened picture's median, which is its background, or none if that is bee."""
        sample = white[spread_places(white.shape, 200)]
        sample = sample[~np.isnan(sample).any(axis=1)]
        if not len(sample):
            return []
        backdrop = middle(sample)
        distance = backdrop @ backdrop
        least = self.usual * (_NEAREST_BOARD if covered else 1)
        return [backdrop] if distance > least else []

    def _measured(self, views: Sequence[LabelledCube]) -> Self | None:
        """Return this counter with the size of a bee, from the blobs that carry a bee label."""
        views = [view for view in views if Label.BEE.value in view.labels]
        masks = [self._bee_pixels(cube) | (labels == Label.MITE.value) for cube, labels in views]
        if not (radius := inner_radius(masks, [labels == Label.BEE.value for _, labels in views])):
            return None
        sized = replace(self, radius=radius)
        step = sized._step
        found = [Silhouettes.of(mask[::step, ::step].copy(), radius, step) for mask in masks]
        sizes = np.hstack([(b.areas, b.radii, b.elongations, b.oval) for b in found])
        if not sizes.size:
            return None
        sizes = sizes[:, sizes[0] <= 1.5 * np.percentile(sizes[0], 25, method="lower")]
        lone = (sizes[2] < _SLENDER) & (sizes[3] > 0)
        if not lone.any():  # Their size is unknown, which a round shape stands for.
            return replace(sized, area=_WORKER_AREA * radius**2, elongation=1.0)
        area, radius, elongation, _ = np.median(sizes[:, lone], axis=1).tolist()
        return replace(self, radius=radius, area=area, elongation=elongation)


def _nearer_bee(white: np.ndarray, rival: np.ndarray) -> np.ndarray:
    return np.einsum("ijk,k->ij", white, rival) < rival @ rival / 2
