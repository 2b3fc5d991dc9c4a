"""Calibrate a mite model on labelled cubes."""

import inspect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np

from beepy.cube import Cube
from beepy.cube.label import Label
from beepy.cube.labelled import LabelledCube
from beepy.errors import InputError
from beepy.language import _
from beepy.progress import Progress, silent
from beepy.threads import quiet_blas
from beepy.varroa.band_matching import match_bands
from beepy.varroa.bands import Bands, resolve_bands
from beepy.varroa.calibration_inputs import CubeLike, LabelsLike, labelled_cubes, with_shared_bands
from beepy.varroa.checking import POOR_F1, Check, OwnPicture, usual_area
from beepy.varroa.counting.bees import BeeCounter
from beepy.varroa.detectors import detector_class
from beepy.varroa.light import Light
from beepy.varroa.model import Model, check_units
from beepy.varroa.scoring import Score, score_objects

_CLASSIFIER = "beepy.varroa.detectors.classifier:PixelClassifier"


def calibrate(
    cubes: CubeLike | Sequence[CubeLike],
    labels: LabelsLike | Sequence[LabelsLike],
    method: str | Any = "auto",
    *,
    bands: Bands = None,
    seed: int = 0,
    progress: Progress = silent,
    **settings: Any,
) -> Model:
    """Calibrate a model that finds mites under your camera and light.

    Args:
        cubes: One cube or a list; each a ``Cube``, a path or a (rows, columns, bands) array.
        labels: For each cube a label picture's path, or a (rows, columns) array of ``Label``.
            In an array, 0 is unlabelled and 4 is background. A few strokes on mites,
            bees and background are enough.
        method: One of ``METHODS``, or any scikit-learn classifier, whose model cannot be saved.
        bands: The bands to use, such as ``"paper"`` or ``[493, 796]``; by default all usable ones.
        seed: Chooses the pixels that are sampled. The same input gives the same model.
        progress: Hears of each step.
        **settings: The method's own settings.

    Returns:
        The model. Its ``warnings`` say what to know before trusting it.

    Raises:
        InputError: If the labels do not fit the cubes, or lack mites or anything else.

    Examples:
        >>> from beepy.demo import simulate_capture
        >>> capture = simulate_capture(scene="calibration", size=128)
        >>> model = calibrate(capture.cube, capture.labels, bands="450-950")
        >>> model.detect(simulate_capture(size=128, bees=2, mites_on_bees=1, loose_mites=2).cube)
        <Detection simulated-test-0 (simulated): 3 mites, 1 on 2 bees>
    """
    if not isinstance(method, str):
        settings, fit = settings | {"classifier": method}, resolve_name(_CLASSIFIER).fit
        method = type(method).__name__
    else:
        fit = detector_class(method).fit
    try:
        inspect.signature(fit).bind([], **settings)
    except TypeError as error:
        raise InputError(f"The method {method!r} has no such setting: {error}.") from error
    if seed < 0:
        raise InputError(f"The seed is {seed}: give a whole number from 0.")
    progress(0.0, _("Checking the labels"))
    with quiet_blas():
        examples = labelled_cubes(cubes, labels)
    first = with_shared_bands([example.cube for example in examples])
    chosen = resolve_bands(first, bands)
    units = next(
        (each.cube.units for each in examples if each.cube.units != "unknown"), first.units
    )
    views = []
    for cube, classes in examples:
        check_units(cube, units)
        views.append(LabelledCube(match_bands(cube, chosen, first.shape[2]), classes))
    light = Light.fit(views, seed=seed)

    progress(0.15, _("Learning the mites"))
    detector = fit(views, seed=seed, **settings)
    progress(0.75, _("Learning the bees"))
    with quiet_blas():
        bee_counter = BeeCounter.fit(views, seed=seed)
    progress(0.9, _("Checking the result"))
    pictures = []
    for view in views:
        mites = detector.predict(view.cube) == Label.MITE.value
        bodies = None
        if bee_counter is not None and Label.BEE.value in view.labels:
            bodies = bee_counter.find(view.cube, mites)
            light = light.with_bees(view.cube, bodies)
            bee_counter = None if bodies.lie_on_background(view.labels) else bee_counter
        pictures.append(OwnPicture(view, mites, bodies))
    model = Model(
        method,
        detector,
        chosen,
        first.shape[2],
        units,
        light,
        bee_counter,
        tuple(map(_describe, examples)),
        sum(
            (score_objects(picture.mites, picture.example.labels) for picture in pictures), Score()
        ),
        max(float(picture.mites.mean()) for picture in pictures),
        mite_area=usual_area(pictures),
        check=Check.of(partial(fit, seed=seed, **settings), detector, pictures),
    )
    progress(1.0, _("Calibrated"))
    return replace(
        model, warnings=tuple(_warnings(model, first, examples, all_bands=bands is None))
    )


def _describe(example: LabelledCube) -> dict[str, Any]:
    cube, labels = example
    pixels = np.bincount(labels.ravel(), minlength=len(Label)).tolist()
    return {
        "name": cube.name,
        "camera": cube.camera,
        "acquired": cube.acquired and cube.acquired.isoformat(),
        "simulated": cube.simulated,
        "shape": tuple(map(int, cube.shape)),
        "labelled_pixels": {label.name.lower(): pixels[label] for label in Label if label},
    }


def _warnings(
    model: Model, first: Cube, examples: list[LabelledCube], *, all_bands: bool
) -> Iterator[str]:
    yield from (warning for example in examples for warning in example.cube.warnings)
    score, check = model.score, model.check
    if score.f1 < POOR_F1:
        yield _(
            "The calibration is poor: on its own labels it finds {hits} of {targets} mites, with "
            "{false} false ones. Check the labels, add strokes where it goes wrong, or try other "
            "bands or another method."
        ).format(hits=score.hits, targets=score.targets, false=score.false_alarms)
    elif check and check.forgets:
        yield _(
            "The calibration is poor: of {targets} mites that it was not shown, it finds only "
            "{hits}. Label more mites."
        ).format(hits=check.recovered, targets=check.held_out)
    elif check and check.swings:
        yield _(
            "The calibration is poor: what it finds hangs on which mites are labelled. Label more "
            "mites, of every shade."
        )
    elif check and check.wavers:
        yield _(
            "The calibration is poor: {count} other things in its pictures look nearly like mites. "
            "Add strokes where it goes wrong, or use more bands."
        ).format(count=check.borderline)
    if all_bands and (left_out := first.shape[2] - len(first.usable_bands)):
        message = _("{count} of {total} bands are masked or constant: left out.")
        yield message.format(count=left_out, total=first.shape[2])
    if model.bee_counter is None and any(Label.BEE.value in each.labels for each in examples):
        yield _("Bees cannot be told from their background, so they will not be counted.")
    if model.bee_counter is not None and model.bee_counter.flaw:
        yield _(model.bee_counter.flaw)
