"""Wings in and out of landmark files: IdentiFly and Zenodo tables, TPS and ``.dw.png``.

Tables and TPS files count y upward from the foot of a picture whose height they do not state.
A :class:`Wing` counts y downward, so it holds their y negated, and writing restores it.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from beepy.errors import InputError
from beepy.forewing.shapes import LANDMARKS, centroid_size, fit_forewings, fits_forewing
from beepy.forewing.wing import Wing
from beepy.io.colony_columns import COLONY_COLUMNS, colonies_of
from beepy.io.dw_png import read_dw_png
from beepy.io.sheets import NamedRow, NoHeaderError, read_sheet, sheet_bytes
from beepy.io.text import decimal
from beepy.io.tps import Specimen, read_tps, tps_bytes
from beepy.language import N_, _
from beepy.threads import quiet_blas

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".tps")
MISSING_LANDMARKS = N_("missing landmarks")
NOT_A_FOREWING = N_("landmarks do not fit a forewing")
_COORDINATES = [f"{axis}{number}" for number in range(1, LANDMARKS + 1) for axis in "xy"]
_OTHER_SCHEMES = [f"x{number}" for number in (0, *range(LANDMARKS + 1, 200))]
_NAME_COLUMNS = ("file", "image", "name", "id", "sample")
_ALIASES = {
    **COLONY_COLUMNS,
    **{column: [f"{column[0]}{column[1:]:0>2}"] for column in _COORDINATES},
}
# A row of sums or means has the shape of a wing, and would count as one.
_SUMMARY_ROWS = {"total", "sum", "mean", "average", "somme", "moyenne", "summe", "mittelwert"}
_EMPTY_CELLS = ("", "na", "n/a", "#n/a")
_FARTHEST = 1e9
_TPS_UNITS_MM = (1, 10, 1000, 0.001)
_WING_MM = (2.7, 27)  # Centroid sizes within one unit of the next; a worker's is about 8.5 mm.


def is_landmark_table(path: str | os.PathLike[str]) -> bool:
    """Return whether a file's name says that it holds landmarks and no picture.

    Args:
        path: The file, which is not opened.

    Returns:
        True if its suffix is one of `TABLE_SUFFIXES`.
    """
    return Path(path).suffix.lower() in TABLE_SUFFIXES


def is_other_table(path: str | os.PathLike[str]) -> bool:
    """Return whether a file is a sheet of something other than landmarks."""
    if not is_landmark_table(path) or Path(path).suffix.lower() == ".tps":
        return False
    try:
        read_sheet(path, _COORDINATES[:2], aliases=_ALIASES)
    except InputError as error:
        # Any other fault is reported on reading, except in what may well be someone's notes.
        return isinstance(error, NoHeaderError) or Path(path).suffix.lower() == ".txt"
    return False


def read_landmarks(path: str | os.PathLike[str]) -> list[Wing]:
    """Read the wings of a table, a TPS file or a ``.dw.png``; a plain picture stores none.

    A wing with missing or misplaced landmarks is left out with the reason. A file in which most
    wings do not fit a forewing has another order of points, and is refused.

    Args:
        path: The file.

    Returns:
        Its wings in order, with y down.

    Raises:
        InputError: The landmarks are not IdentiFly's 19, or the file cannot be read.
    """
    file = str(path)
    if Path(path).suffix.lower() == ".tps":
        wings = [_tps_wing(file, specimen) for specimen in read_tps(path)]
    elif is_landmark_table(path):
        wings = _table_wings(file)
    elif stored := read_dw_png(path):
        points, scale, height = stored
        wings = [Wing(file, points, pixels_per_mm=scale, picture_height=height)]
    else:
        return []
    counts = {len(wing.landmarks) for wing in wings} - {0}  # tpsDig lists skipped ones as LM=0.
    if not counts:
        raise InputError(_("{path}: the file holds no landmarks.").format(path=path))
    for count in counts:
        _check_count(file, count)
    with quiet_blas():
        wings = checked_wings(wings)
    if sum(wing.reason == NOT_A_FOREWING for wing in wings) > sum(wing.used for wing in wings):
        message = _(
            "{path}: the landmarks do not fit a honey bee's forewing. They must be in IdentiFly's "
            "order, with 1 and 2 at the cubital cell and 19 nearest the tip."
        )
        raise InputError(message.format(path=path))
    return wings


def landmark_csv(wings: Sequence[Wing], names: Sequence[str]) -> bytes:
    """Return IdentiFly's table of these wings, ``file,x1,y1,...,y19``, with y up."""
    rows = (
        [name, *(float(f"{value:.8g}") for value in _y_up(wing).ravel())]
        for wing, name in zip(wings, names, strict=True)
    )
    return sheet_bytes(["file", *_COORDINATES], rows, "csv")


def landmark_tps(wings: Sequence[Wing], names: Sequence[str]) -> bytes:
    """Return a TPS file of these wings, with y up and SCALE in millimetres where it is known."""
    return tps_bytes(
        Specimen(name, _y_up(wing), 1 / wing.pixels_per_mm if wing.pixels_per_mm else None)
        for wing, name in zip(wings, names, strict=True)
    )


def _y_up(wing: Wing) -> np.ndarray:
    return wing.landmarks * [1, -1] + [0, wing.picture_height]


def _tps_wing(file: str, specimen: Specimen) -> Wing:
    """TPS states no unit for its scale, but only one gives a wing the size of a bee's."""
    points, scale = specimen.points * [1, -1], None
    seen = points[np.abs(points).max(axis=1, initial=0) < _FARTHEST]
    if specimen.units_per_pixel and len(seen):
        size = float(centroid_size(seen)) * specimen.units_per_pixel
        fitting = (mm for mm in _TPS_UNITS_MM if _WING_MM[0] <= size * mm < _WING_MM[1])
        scale = next((1 / (mm * specimen.units_per_pixel) for mm in fitting), None)
    return Wing(file, points, pixels_per_mm=scale, name=specimen.name)


def _table_wings(file: str) -> list[Wing]:
    others = [*_COORDINATES[2:], *_OTHER_SCHEMES, *_NAME_COLUMNS, *COLONY_COLUMNS]
    sheet = read_sheet(file, _COORDINATES[:2], optional=others, aliases=_ALIASES)
    _check_count(file, sum(column.startswith("x") for column in sheet.columns))
    if absent := [column for column in _COORDINATES if column not in sheet.columns]:
        message = _("{path}: there is no column {name}. Name them x1, y1, ... x19, y19.")
        raise InputError(message.format(path=file, name=absent[0]))
    rows, names, numbers = [], [], []
    for row in sheet.rows:
        name = next(filter(None, map(row.values.get, _NAME_COLUMNS)), "")
        cells = list(map(row.values.get, _COORDINATES))
        labels = (label.casefold().strip(": ") for label in (name, row["colony"]))
        if any(cells) and _SUMMARY_ROWS.isdisjoint(labels):
            rows.append(row)
            names.append(name)
            try:
                numbers.append(np.array(cells, float))
            except ValueError:
                numbers.append(np.array([_number(row, column) for column in _COORDINATES]))
    points = np.reshape(numbers, (-1, LANDMARKS, 2)) * [1, -1]
    # A sample is one colony's wings, as on Zenodo, unless every row is a sample of its own.
    by_sample = "colony" not in sheet.columns and len({row["sample"] for row in rows}) < len(rows)
    colonies = colonies_of(rows, "sample" if by_sample else "colony")
    return [
        Wing(file, own, name=name, colony=colony)
        for own, name, colony in zip(points, names, colonies, strict=True)
    ]


def _number(row: NamedRow, column: str) -> float:
    cell = row[column]
    try:
        return np.nan if cell.casefold() in _EMPTY_CELLS else decimal(cell)
    except ValueError as error:
        message = _("{column} is {cell}. Give a plain number.")
        raise row.error(message.format(column=column, cell=repr(cell[:40]))) from error


def _check_count(file: str, count: int) -> None:
    if count != LANDMARKS:
        message = _(
            "{path}: {count} landmarks a wing, where beepy needs IdentiFly's 19. "
            "Give the pictures themselves, and beepy places the landmarks."
        )
        raise InputError(message.format(path=file, count=count))


def checked_wings(wings: Sequence[Wing]) -> list[Wing]:
    """Return the wings, leaving out those whose landmarks are missing or are no forewing's."""
    nowhere = np.full((LANDMARKS, 2), np.nan)
    points = np.array([wing.landmarks if len(wing.landmarks) else nowhere for wing in wings], float)
    points = points.reshape(-1, LANDMARKS, 2)
    reach = np.maximum(np.abs(points[..., 0]), np.abs(points[..., 1]))
    at_zero = reach == 0  # Where programs leave the points that are not yet placed.
    seen = (reach < _FARTHEST) & ~(at_zero & (at_zero.sum(axis=1) > 1)[:, None])
    sound = seen.all(axis=1)
    sound[sound] = fit_forewings(points[sound])
    checked = list(wings)
    for n in np.flatnonzero(~sound).tolist():
        own = np.where(seen[n, :, None], points[n], np.nan)
        misplaced = seen[n].sum() >= 3 and not fits_forewing(own)
        reason = NOT_A_FOREWING if misplaced else MISSING_LANDMARKS
        checked[n] = replace(wings[n], landmarks=own, reason=reason)
    return checked
