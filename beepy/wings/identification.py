"""Identify one colony: read its files, settle which wings count, and judge them."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from beepy.errors import InputError
from beepy.forewing.shapes import LANDMARKS
from beepy.forewing.wing import CnnCall, Wing
from beepy.io.landmarks import checked_wings
from beepy.language import _
from beepy.progress import Progress, silent
from beepy.threads import quiet_blas
from beepy.wings.cnn.voting import colony_vote, judge_calls
from beepy.wings.colony import Colony
from beepy.wings.files.grouping import (
    FilePath,
    file_digest,
    pooled_name,
    pooled_note,
    repeats,
    wing_files,
)
from beepy.wings.files.reading import WingModel, open_model, read_wings, stated_colonies
from beepy.wings.morphometry.caste import NOT_A_WORKER, WORKER, castes
from beepy.wings.morphometry.reference import Reference
from beepy.wings.morphometry.regions import Region
from beepy.wings.morphometry.sisters import SAME_WING, repeated_wings
from beepy.wings.morphometry.standard import STANDARDS, BreedStandard
from beepy.wings.morphometry.verdict import MIN_WINGS, Verdict, judge_landmarks


def identify(
    paths: FilePath | Iterable[FilePath],
    *,
    model: WingModel = None,
    region: str | Region | None = None,
    standard: str | BreedStandard | None = None,
    candidates: Iterable[str] | None = None,
    name: str | None = None,
    progress: Progress = silent,
) -> Colony:
    """Identify the one colony whose forewings these files hold.

    Args:
        paths: Scans, photos, landmark files, or folders of them. A file given twice counts once.
        model: A reference, an IdentiFly classifier or a CNN, loaded or as a path. By default the
            shipped reference of 4 lineages and 25 subspecies.
        region: Where the colony stands: one of ``REGIONS``, or a country. The bees that are native
            or traded there become likelier, but none is ruled out and no cross is cleared.
        standard: The breed standard, or a name in ``STANDARDS``. By default the region's, or else
            that of the bee that the colony is nearest to.
        candidates: The only lineages or subspecies to choose among; by default all. If another
            fits far better, the verdict is unknown.
        name: The colony's name; by default it comes from the first path.
        progress: Called with the share done, from 0 to 1, and the present step.

    Returns:
        The colony's wings and its verdict.

    Raises:
        InputError: If a file cannot be read, or an option names something unknown.

    Examples:
        >>> from beepy.demo import draw_slide
        >>> draw_slide("C", wings=8).save("hive.png")
        >>> colony = identify(["hive.png"])
        >>> colony.name, colony.verdict, colony.lineage, len(colony.used)
        ('hive', 'typical', 'C', 8)
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    files = wing_files(given)
    if not files:
        raise InputError("No files were given. Give the scans or landmark files of one colony.")
    reference, cnn = open_model(model)
    names, chosen = _names(candidates), cnn or reference
    judging = partial(judge, model=chosen, region=region, standard=standard, candidates=names)
    judging(())  # A misspelt option is refused before the slow work.
    copies = repeats(files)
    files = [file for file in dict.fromkeys(files) if file not in copies]
    read = {}
    for done, file in enumerate(files):
        progress(done / len(files), f"Measuring {file}")
        read[file] = read_wings(file, model=cnn)
    progress(1, "Done")
    name = pooled_name(given) if name is None else name
    return judge_files(read, name, judging)


@quiet_blas()
def judge(
    wings: Iterable[Wing],
    *,
    name: str = "",
    model: WingModel = None,
    region: str | Region | None = None,
    standard: str | BreedStandard | None = None,
    candidates: Iterable[str] | None = None,
) -> Colony:
    """Judge wings as one colony, without opening a file.

    So wings can be left out, moved to another colony or corrected, and judged again at once.

    Args:
        wings: From ``read_wings``. A wing given twice counts once.
        name: The colony's name.
        model: A reference, an IdentiFly classifier or a CNN, loaded or as a path. By default the
            shipped reference.
        region: As in ``identify``.
        standard: As in ``identify``.
        candidates: The groups or classes to choose among; by default all.

    Returns:
        The colony's wings and its verdict.
    """
    reference, cnn = open_model(model)
    deciding = cnn if cnn and cnn.decides else None
    place = None if region is None else Region.named(region)
    wings = _once_each(wings)
    measured = []
    if not deciding or deciding.finds_wings:
        wings = _checked(wings, workers=reference.workers)
        measured = [wing for wing in wings if wing.used]
    morphometry = judge_landmarks(
        [wing.landmarks for wing in measured],
        reference,
        region=place,
        candidates=_names(candidates),
        pixels_per_mm=[wing.pixels_per_mm or np.nan for wing in measured],
    )
    calls = [w.cnn for w in wings if w.cnn and (w.suits_cnn if deciding else w.used)]
    decision = morphometry
    if deciding:
        if not {label for call in calls for label in call.probabilities} <= {*deciding.classes}:
            raise InputError("Another CNN saw these wings. Give read_wings the same model.")
        # A model of whole pictures classes specimens, each of which stands for itself.
        fewest = MIN_WINGS if deciding.finds_wings else 1
        weak = deciding.evaluation.weak_classes if deciding.evaluation else ()
        decision = judge_calls(calls, fewest=fewest, weak=weak)
    if calls and not cnn:
        from beepy.wings.cnn.model import default_cnn

        cnn = default_cnn()
    stated = len(stated_colonies(wings).keys() - {""})
    standard, bee = _aim(standard, place, morphometry, reference)
    notes = [pooled_note(name, list(dict.fromkeys(wing.file for wing in wings)))]
    if stated > 1:
        several = _("{name}: pooled, though the files name {count} colonies.")
        notes.append(several.format(name=name, count=stated))
    return Colony(
        name,
        tuple(wings),
        decision,
        morphometry,
        reference,
        model_digest=(deciding or reference).digest(),
        inputs={wing.file: wing.digest for wing in wings if wing.digest},
        cnn=colony_vote(calls) if calls else None,
        cnn_note=cnn.learnt_from if cnn else "",
        notes=tuple(filter(None, notes)),
        region=place,
        standard=standard,
        wanted_bee=bee,
    )


def judge_again(
    details: Mapping[str, Any],
    *,
    model: WingModel = None,
    region: str | Region | None = None,
    standard: str | BreedStandard | None = None,
    candidates: Iterable[str] | None = None,
) -> Colony:
    """Judge a stored result anew from its landmarks, without its scans.

    Args:
        details: What ``Colony.to_dict`` or ``beepy wings identify --json`` gave for one colony.
        model: As in ``identify``. A CNN must be the one that saw the wings.
        region: As in ``identify``.
        standard: As in ``identify``.
        candidates: As in ``identify``.

    Returns:
        The colony as ``judge`` gives it. Wings that were damaged or left out by hand stay out.

    Raises:
        InputError: If the result holds no landmarks.
    """
    try:
        wings = [_stored_wing(row) for row in details["wings"]]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(_("This result holds no landmarks to judge again.")) from error
    name = details.get("name", "")
    colony = judge(
        wings, name=name, model=model, region=region, standard=standard, candidates=candidates
    )
    return replace(colony, inputs=dict(details.get("inputs", {})))


def judge_files(
    read: Mapping[str, Sequence[Wing]], name: str, judging: Callable[..., Colony]
) -> Colony:
    """Judge each file's wings together, and keep a note and the digest of a file without any."""
    colony = judging([wing for found in read.values() for wing in found], name=name)
    empty = {file: file_digest(file) for file, found in read.items() if not found}
    notes = tuple(_("{file}: no forewing was found.").format(file=file) for file in empty)
    return replace(colony, inputs=colony.inputs | empty, notes=colony.notes + notes)


def _stored_wing(row: Mapping[str, Any]) -> Wing:
    call = row["cnn"]
    return Wing(
        row["file"],
        np.array(row["landmarks"], float).reshape(LANDMARKS, 2),
        None if row["reason"] in (NOT_A_WORKER, SAME_WING) else row["reason"],
        page=row["page"] - 1,
        pixels_per_mm=row.get("pixels_per_mm"),
        name=row["name"],
        number=row["number"],
        cnn=call and CnnCall(call["label"], call["confidence"], call["probabilities"]),
    )


def _aim(
    standard: str | BreedStandard | None,
    region: Region | None,
    shape: Verdict,
    reference: Reference,
) -> tuple[BreedStandard | None, str | None]:
    """Return the standard to hold a colony to, and the wanted bee."""
    if standard is None and region:
        if region.standard is None:
            return None, region.native[0]
        standard = region.standard
    if isinstance(standard, str):
        standard = BreedStandard.named(standard)
    if standard and standard.bee:
        return standard, standard.bee
    # Crosses mimic the lineages that have no standard, so only a typical colony is held to those.
    bred = {reference.group_of(str(each.bee)) for each in STANDARDS.values()}
    ranks = {
        name: (shape.of_lineages and name in bred, *at) for name, at in shape.group_shares.items()
    }
    group = shape.group or max(ranks, key=ranks.__getitem__, default=shape.nearest)
    for each in STANDARDS.values():  # The first whose bee the wings do not rule out.
        bee = str(each.bee)
        members = {*map(str.casefold, shape.members)} - {str(group).casefold()}
        if group and reference.group_of(bee) == group and (bee in members or not members):
            return standard or each, bee
    return standard, shape.member or group


def _checked(wings: Sequence[Wing], *, workers: bool) -> list[Wing]:
    """Leave out what is no forewing, with ``workers`` no worker's, or an earlier wing again."""
    checked = iter(checked_wings([wing for wing in wings if wing.used]))
    wings = [next(checked) if wing.used else wing for wing in wings]
    if places := [place for place, wing in enumerate(wings) if wing.used]:
        landmarks = np.array([wings[place].landmarks for place in places])
        kinds = castes(landmarks) if workers else [WORKER] * len(places)
        for place, kind, again in zip(places, kinds, repeated_wings(landmarks), strict=True):
            if again or kind != WORKER:
                wings[place] = wings[place].left_out(SAME_WING if again else NOT_A_WORKER)
    return wings


def _once_each(wings: Iterable[Wing]) -> list[Wing]:
    distinct: dict[object, Wing] = {}
    for wing in wings:
        distinct.setdefault((wing.digest, wing.number) if wing.digest else wing, wing)
    return list(distinct.values())


def _names(candidates: Iterable[str] | None) -> list[str]:
    return [candidates] if isinstance(candidates, str) else list(candidates or ())
