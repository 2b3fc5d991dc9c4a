"""A calibrated mite model: a method, with all that it needs to know of the camera and light."""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict, astuple, dataclass, fields, replace
from typing import Any, Self

import numpy as np

from beepy.cube import Cube, Units
from beepy.cube.glances import few_bands, mask_dead_bands
from beepy.cube.label import Label
from beepy.errors import InputError
from beepy.io.cubes.limits import MAX_PIXELS
from beepy.io.models import ModelFile, Saveable
from beepy.language import _, ngettext, number, percent
from beepy.varroa.band_matching import match_bands
from beepy.varroa.bands import BandSet
from beepy.varroa.calibration_inputs import CubeLike, as_cube
from beepy.varroa.checking import POOR_F1, Check
from beepy.varroa.counting.bees import BeeCounter
from beepy.varroa.counting.detection import Detection
from beepy.varroa.counting.mites import find_mites, find_specks
from beepy.varroa.counting.tally import Margin, fingerprint, what_it_holds
from beepy.varroa.detectors import METHODS, Detector, detector_class, mite_like_background
from beepy.varroa.detectors.auto import ObjectFinder
from beepy.varroa.light import Light
from beepy.varroa.scoring import Score

_PARTS = ("detector", "bands", "light", "bee_counter", "score", "check")


@dataclass(frozen=True, eq=False)
class Model(Saveable):
    """Finds mites and bees under the camera and light that ``calibrate`` was shown.

    Attributes:
        method: The name of the method.
        detector: The method's fitted arrays.
        bands: The bands that it reads.
        band_count: How many bands the calibration cube had.
        units: Those of the calibration cubes.
        light: Remembers the calibration's light, to refuse a very different one.
        bee_counter: None if no bee was labelled.
        calibrated_on: The name, camera, date, size and labelled pixels of each cube.
        score: On its own labels, so it flatters; ``compare`` scores on objects held out.
        mite_share: The largest share of a calibration picture that it called mite.
        warnings: What a user should hear before trusting it.
        mite_area: The pixels of one mite as it finds them, by which clumps are counted; or 0.
        check: How it did on mites held out and on the rest of its own pictures.
        own_threshold: The threshold set by ``with_threshold``, if any.
    """

    method: str
    detector: Detector
    bands: BandSet
    band_count: int
    units: Units
    light: Light
    bee_counter: BeeCounter | None
    calibrated_on: tuple[dict[str, Any], ...]
    score: Score
    mite_share: float
    warnings: tuple[str, ...] = ()
    mite_area: float = 0.0
    check: Check | None = None
    own_threshold: float | None = None

    @property
    def wavelengths(self) -> np.ndarray | None:
        """The centres of its bands in nanometres, or None."""
        return None if self.bands.wavelengths is None else np.array(self.bands.wavelengths)

    @property
    def simulated(self) -> bool:
        """Whether it was calibrated on simulated captures, and so is of no use on real ones."""
        return any(capture["simulated"] for capture in self.calibrated_on)

    @property
    def poor(self) -> bool:
        """Whether it fails its ``check`` or has an F1 under 0.8, so that it gives no verdict."""
        check = self.check
        return self.score.f1 < POOR_F1 or bool(check and check.fails)

    @property
    def threshold(self) -> float:
        """A pixel is mite where its ``scores`` are above this."""
        return self.detector.threshold if self.own_threshold is None else self.own_threshold

    def with_threshold(self, threshold: float | None) -> Self:
        """Trade missed mites against false ones. ``score`` and ``check`` stay as calibrated.

        Args:
            threshold: On the scale of ``scores``; None restores the calibrated one.

        Returns:
            A model with that threshold, which is saved with it.
        """
        if threshold is not None and not math.isfinite(threshold):
            raise InputError(f"The threshold is {threshold!r}: give a finite number.")
        return replace(self, own_threshold=None if threshold is None else float(threshold))

    def scores(self, cube: CubeLike) -> np.ndarray:
        """Map how much each pixel looks like mite.

        The scale is the method's own. With ``auto`` all the pixels of an object have its score,
        which is 1 for a usual mite, and what lies between the objects has at most 0.25.

        Args:
            cube: A cube, its path, or a (rows, columns, bands) array.

        Returns:
            Float32 (rows, columns), above ``threshold`` on mites and NaN where a pixel is unusable.
        """
        return self.detector.scores(self.view(cube))

    def view(self, cube: CubeLike) -> Cube:
        """Return just the model's bands of a cube.

        Args:
            cube: A cube, its path, or a (rows, columns, bands) array.

        Returns:
            A view that reads only those bands, resampled where the wavelengths differ.

        Raises:
            InputError: If the cube lacks the wavelengths, or is in other units or light.
        """
        cube = as_cube(cube)
        check_units(cube, self.units)
        view = match_bands(cube, self.bands, self.band_count)
        if mask_dead_bands(view) is not view:  # Only now is it worth reading the other bands.
            view = match_bands(mask_dead_bands(cube), self.bands, self.band_count)
        self.light.check(view)
        return view

    def predict(self, cube: CubeLike) -> np.ndarray:
        """Classify each pixel.

        Args:
            cube: A cube, its path, or a (rows, columns, bands) array.

        Returns:
            The (rows, columns) uint8 ``Label`` of each pixel; 0 where it is unusable.
        """
        return self._classify(self.view(cube))[0]

    def detect(self, cube: CubeLike, *, bees: int | None = None) -> Detection:
        """Find and count the mites and bees of a capture.

        Args:
            cube: A cube, its path, or a (rows, columns, bands) array.
            bees: The number of bees, in place of the estimate.

        Returns:
            What was found, with the warnings that go with it.

        Raises:
            InputError: If the cube's bands, units, light or background do not suit the model.
        """
        cube = as_cube(cube)
        view = self.view(cube)
        class_map, strange, margin = self._classify(view)
        mites = class_map == Label.MITE.value
        # 2,000 pixels spare a close crop of a few mites.
        most = max(2000, mites.size * max(0.1, 3 * self.mite_share))
        if np.count_nonzero(mites) > most:
            raise mite_like_background(cube)
        bodies = None if self.bee_counter is None else self.bee_counter.find(view, mites)
        self.light.check_again(view, bodies)
        finds = find_mites(mites, self.mite_area, bodies)
        unusable = class_map.size - int(np.count_nonzero(class_map))
        detection = Detection(
            cube.name,
            self.method,
            class_map,
            finds.mites,
            None if bodies is None else bodies.bees,
            unusable,
            cube.acquired,
            cube.simulated,
            self.poor or margin.narrow,
            unknown=finds.heaps + find_specks(strange, mites, self.mite_area),
            holds=what_it_holds(view, bodies, sum(not mite.on_bee for mite in finds.mites)),
            false_mites_per_bee=self.check.false_per_bee if self.check else 0.0,
            false_mites=self.check.false_per_pixel * mites.size if self.check else 0.0,
            bodies=bodies,
            finds=finds,
            fingerprint=fingerprint(view, class_map),
            margin=margin,
        )
        warnings = (*cube.warnings, *self._cautions(cube, view, detection))
        return replace(detection, warnings=warnings).with_bee_count(bees)

    def summary(self) -> dict[str, Any]:
        """Return what the model is, what it was calibrated on and how it did, fit for JSON."""
        return {
            "method": self.method,
            "simulated": self.simulated,
            "band_count": len(self.bands),
            "wavelengths": self.bands.wavelengths and list(self.bands.wavelengths),
            "units": self.units,
            "counts_bees": self.bee_counter is not None,
            "calibrated_on": list(self.calibrated_on),
            "score_on_own_labels": self.score.to_dict(),
            "check": self.check and asdict(self.check),
            "mite_area": self.mite_area,
            "threshold": float(self.threshold),
            "poor": self.poor,
            "warnings": list(self.warnings),
        }

    def to_bytes(self) -> bytes:
        """Return what ``save`` writes."""
        return self.to_model_file().to_bytes()

    @classmethod
    def from_model_file(cls, stored: ModelFile) -> Self:
        """Rebuild a saved model; ``beepy.load_model`` is the way to call this.

        Args:
            stored: The content of a model file.

        Returns:
            The model, with every part tried once.
        """
        values = {name: _with_tuples(value) for name, value in stored.values.items()}
        for key, array in stored.arrays.items():
            part, name = key.split(".")
            if part != "detector" and not np.isfinite(array).all():
                raise ValueError(f"{key} is not finite")
            values[part][name] = array
        # The first release stored its matched filter as "auto".
        earlier = values["method"] == "auto" and "dark" not in values["detector"]
        method = "matched-filter" if earlier else values["method"]
        classes = detector_class(method), BandSet, Light, BeeCounter, Score, Check
        for name, part_class in zip(_PARTS, classes, strict=True):
            if name not in ("bee_counter", "check") or values.get(name) is not None:
                values[name] = part_class(**values[name])
        model = cls(**values)
        model._try_out()
        return model

    def __repr__(self) -> str:
        simulated = ", simulated" if self.simulated else ""
        return f"<Model {self.method}, {len(self.bands)} bands{simulated}>"

    def to_model_file(self) -> ModelFile:
        """Return the values and arrays that ``save`` writes."""
        if self.method not in METHODS:
            raise InputError(f"A model of {self.method} cannot be saved, since nothing is pickled.")
        values, arrays = asdict(self), {}
        for part in _PARTS:
            for name, value in list((values[part] or {}).items()):
                if isinstance(value, np.ndarray):
                    arrays[f"{part}.{name}"] = values[part].pop(name)
        return ModelFile("varroa", values, arrays)

    def _try_out(self) -> None:
        """Check or use every part once, so that a damaged file fails as it is loaded."""
        json.dumps(self.summary(), allow_nan=False)
        parts: list[Any] = [self, self.detector, self.light, self.bee_counter, self.check]
        for part in parts:
            typed = [f.name for f in fields(part) if f.type in (int, float)] if part else []
            math.fsum(getattr(part, name) for name in typed)  # Fails on all but numbers.
        numbers, widths = np.array(self.bands.numbers), np.array(self.bands.widths)
        centres = widths if self.wavelengths is None else self.wavelengths
        if not (
            numbers.dtype.kind == "i"
            and numbers.shape == widths.shape == centres.shape == (len(numbers),)
            and 0 <= numbers.min() <= numbers.max() < self.band_count
            and np.isfinite(centres + widths).all()
        ):
            raise ValueError("its bands do not agree")
        view = Cube(np.zeros((2, 2, len(numbers)), np.float32))
        class_map = self.detector.predict(view)
        if not class_map.all():
            raise ValueError("it gives no class")
        spectra = self.light.medians[0], self.light.anchors[0, 0], self.light.bees.sum(axis=0)
        if {each.shape for each in spectra} != {few_bands(view).shape[2:]} or self.light.floor <= 0:
            raise ValueError("its light does not fit its bands")
        if not 0 <= self.mite_area <= MAX_PIXELS or (self.check and min(astuple(self.check)) < 0):
            raise ValueError("its mites have no possible size or number")
        if counter := self.bee_counter:
            if not 1 <= counter.radius <= counter.area <= MAX_PIXELS:
                raise ValueError("its bees have no possible size")
            counter.find(view, class_map == Label.MITE.value)

    def _classify(self, view: Cube) -> tuple[np.ndarray, np.ndarray, Margin]:
        """Return the class map, the mask of what the method knows to be unknown, and the margin."""
        detector, threshold, margin = self.detector, self.own_threshold, Margin()
        if isinstance(detector, ObjectFinder):
            class_map, _scores, strange, things, peaks = detector.survey(view)
            margin = margin if self.poor else Margin.of(things, peaks, self.threshold)
        else:
            class_map, strange = detector.predict(view), np.zeros(view.shape[:2], bool)
        if threshold is not None:
            class_map[class_map == Label.MITE.value] = Label.BACKGROUND
            class_map[detector.scores(view) > threshold] = Label.MITE
        return class_map, strange, margin

    def _cautions(self, cube: Cube, view: Cube, found: Detection) -> Iterator[str]:
        if self.poor:
            yield _("The model's calibration is poor, so its counts give no verdict.")
        if found.margin.narrow:
            yield _(
                "The model is unsure of {count} things that look nearly like mites. Add this "
                "capture to the calibration, with strokes on them."
            ).format(count=number(found.margin.weak + found.margin.near_misses))
        if self.simulated and not cube.simulated:
            yield _("The model was calibrated on simulated captures, not on real mites.")
        if view.mixing is not None and not any(self.bands.widths):
            yield _("Some of the model's bands were interpolated from their neighbours.")
        if found.bodies and found.bodies.doubt:
            yield _(found.bodies.doubt)
        if found.unknown:
            yield ngettext(
                "{count} piece of unknown debris was not counted. Look at it.",
                "{count} pieces of unknown debris were not counted. Look at them.",
                len(found.unknown),
            ).format(count=number(len(found.unknown)))
        if (share := found.unusable_pixels / found.class_map.size) > 0.01:
            message = _("{share} of the pixels are saturated or empty, and may hide mites.")
            yield message.format(share=percent(share))


def check_units(cube: Cube, units: Units) -> None:
    """Refuse a cube whose file says that it is in other units."""
    if "unknown" not in (cube.units, units) and cube.units != units:
        raise InputError(
            _(
                "{name}: one of this capture and the calibration is in raw counts, and the other "
                "in reflectance. Give the white and dark references for both, or for neither."
            ).format(name=cube.name)
        )


def _with_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_tuples(inner) for key, inner in value.items()}
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
