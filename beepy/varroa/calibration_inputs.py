"""Check the cubes and labels that a user brings for calibration."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

import beepy
from beepy.cube import Cube
from beepy.cube.glances import few_bands, mask_dead_bands, pick_places
from beepy.cube.label import Label
from beepy.cube.labelled import LabelledCube
from beepy.errors import InputError
from beepy.language import N_, _

CubeLike: TypeAlias = Cube | np.ndarray | str | os.PathLike[str]
LabelsLike: TypeAlias = np.ndarray | str | os.PathLike[str]

_REORIENTATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    N_("turned a quarter clockwise"): lambda labels: np.rot90(labels, -1),
    N_("turned a quarter anticlockwise"): np.rot90,
    N_("turned by half"): lambda labels: np.rot90(labels, 2),
    N_("mirrored left to right"): np.fliplr,
    N_("mirrored top to bottom"): np.flipud,
    N_("transposed"): np.transpose,
    N_("transposed and turned by half"): lambda labels: np.rot90(labels.T, 2),
}
_PIXELS_PER_CLASS = 300


def as_cube(cube: CubeLike) -> Cube:
    """Return a cube as it is, and open a path or wrap a (rows, columns, bands) array."""
    return cube if isinstance(cube, Cube) else beepy.read_cube(cube)


def labelled_cubes(
    cubes: CubeLike | Sequence[CubeLike], labels: LabelsLike | Sequence[LabelsLike]
) -> list[LabelledCube]:
    """Pair one or several cubes with their labels, refusing what cannot be calibrated on.

    Every band is kept; those that are constant or empty are flagged in ``cube.masked``.
    """
    sources: list[Any] = list(cubes) if isinstance(cubes, list | tuple) else [cubes]
    pictures: list[Any] = list(labels) if isinstance(labels, list | tuple) else [labels]
    if len(sources) != len(pictures) or not sources:
        raise InputError(
            f"{len(sources)} cubes and {len(pictures)} label pictures: give one for each cube."
        )
    examples = [_pair(source, picture) for source, picture in zip(sources, pictures, strict=True)]
    names = ", ".join(cube.name for cube, _labels in examples)
    if not any((classes == Label.MITE.value).any() for _cube, classes in examples):
        raise InputError(
            _("{names}: no mite is labelled. Paint at least one in red.").format(names=names)
        )
    if not any((classes > Label.MITE.value).any() for _cube, classes in examples):
        raise InputError(
            _(
                "{names}: only mites are labelled. Paint some background in blue and, if there are "
                "bees, some bee in green."
            ).format(names=names)
        )
    return examples


def with_shared_bands(cubes: list[Cube]) -> Cube:
    """Return the first cube, with the bands masked that any cube from its camera masks."""
    first = cubes[0]
    alike = [
        cube.masked
        for cube in cubes
        if cube.masked is not None
        and cube.shape[2] == first.shape[2]
        and np.array_equal(np.asarray(cube.wavelengths), np.asarray(first.wavelengths))
    ]
    return replace(first, masked=np.any(alike, axis=0)) if alike else first


def _pair(source: CubeLike, picture: LabelsLike) -> LabelledCube:
    cube = mask_dead_bands(as_cube(source))
    if isinstance(picture, str | os.PathLike):
        name, labels = str(picture), beepy.read_labels(picture)
    else:
        name, labels = _("The labels of {name}").format(name=cube.name), np.asarray(picture)
    if labels.shape != cube.shape[:2]:
        raise InputError(
            _(
                "{labels}: the size is {size}, but {name} has {wanted} rows and columns. Paint "
                "them on the upright picture of that size."
            ).format(labels=name, size=labels.shape, name=cube.name, wanted=cube.shape[:2])
        )
    if labels.dtype == bool:
        labels = np.where(labels, Label.MITE, Label.BACKGROUND)
    if not np.isin(labels, list(Label)).all():
        classes = ", ".join(f"{label.value} {label.name.lower()}" for label in Label)
        stray = labels[~np.isin(labels, list(Label))][0]
        raise InputError(f"{name}: {stray} is no class. Use {classes}.")
    if not len(cube.usable_bands):
        raise InputError(
            _("{name}: no band is usable. Check the file and its references.").format(
                name=cube.name
            )
        )
    example = LabelledCube(cube, np.ascontiguousarray(labels, np.uint8))
    _check_orientation(example, name)
    return example


def _check_orientation(example: LabelledCube, name: str) -> None:
    cube, labels = few_bands(example.cube), example.labels
    own = _separation(cube, labels)
    others = {
        how: _separation(cube, reoriented)
        for how, reorient in _REORIENTATIONS.items()
        if (reoriented := reorient(labels)).shape == labels.shape
    }
    how = max(others, key=lambda how: others[how])
    # Labels on one small object separate tolerably anywhere, so the margins are wide.
    if others[how] > max(0.55, own + 0.25) and 1 - others[how] < (1 - own) / 1.5:
        raise InputError(
            _(
                "{labels}: they fit {name} clearly better in another orientation ({how}). Put them "
                "so, or paint them on the upright picture."
            ).format(labels=name, name=cube.name, how=_(how))
        )


def _separation(cube: Cube, labels: np.ndarray) -> float:
    """Return the mean adjusted R2 of each class's membership on the bands, from 0 to 1."""
    rng = np.random.default_rng(0)
    groups = [
        cube.spectra(*pick_places(labels == label, _PIXELS_PER_CLASS, rng)) for label in range(1, 5)
    ]
    groups = [group[~np.isnan(group).any(axis=1)] for group in groups]
    sizes = np.array([len(group) for group in groups if len(group)])
    bands = cube.shape[2]
    if len(sizes) < 2 or sizes.min() < 3 or sizes.sum() < 4 * bands:
        return 0.0
    # Each class weighs the same, however few its pixels.
    weights = np.repeat(1 / sizes / len(sizes), sizes)[:, None]
    spectra = np.concatenate(groups).astype(float)
    members = np.repeat(np.eye(len(sizes)), sizes, axis=0)
    spectra, members = (
        (part - (weights * part).sum(axis=0)) * np.sqrt(weights) for part in (spectra, members)
    )
    residual = members - spectra @ np.linalg.lstsq(spectra, members)[0]
    effective = 1 / (weights**2).sum()
    unexplained = (residual**2).sum() / (members**2).sum()
    return max(0.0, 1 - unexplained * (effective + bands) / effective)
