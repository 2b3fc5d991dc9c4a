"""``beepy varroa detect``."""

from dataclasses import astuple, dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import beepy
from beepy.cli.batch import ResumeOption, SchedulerOption, WorkersOption
from beepy.cli.console import JsonOption, print_json, progress_bar, report
from beepy.cli.varroa import options
from beepy.errors import InputError
from beepy.language import counted

if TYPE_CHECKING:
    from beepy.varroa.counting.rates import Assessment
    from beepy.varroa.model import Model

Capture = tuple[Path, str]
"""A cube's path, and the stem of the pictures that are written for it."""
_BOARD = "For an ordinary photo of a bottom board, use `beepy varroa board`, which needs no model."


def detect(
    cubes: options.Cubes,
    model: Annotated[
        Path | None, typer.Option("--model", metavar="MODEL", help="From `calibrate`; required.")
    ] = None,
    masks: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Write each mask as DIR/<stem>.png."),
    ] = None,
    overlays: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Write DIR/<stem>-overlay.png."),
    ] = None,
    table: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write a row a cube, as CSV or xlsx."),
    ] = None,
    one_colony: Annotated[
        bool, typer.Option("--one-colony", help="Pool all the cubes into one verdict.")
    ] = False,
    sample: Annotated[
        Literal["bees", "debris"] | None,
        typer.Option(help="What was captured; by default what the picture mostly holds."),
    ] = None,
    bees: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="The bees in each cube, in place of the estimate."),
    ] = None,
    days: Annotated[
        float | None, typer.Option(metavar="N", help="The days that the debris took to fall.")
    ] = None,
    date: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d"], help="Sets the season; by default the capture's date."),
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="X", help="Mites per 100 bees, or a day, in place of the season's."),
    ] = None,
    white: options.White = None,
    dark: options.Dark = None,
    white_target: options.WhiteTarget = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    resume: ResumeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Count the mites and bees in cubes, or in every cube below a folder."""
    from beepy.batch import open_executor, run_batch
    from beepy.io.output import check_output, output_stems
    from beepy.varroa.counting.detection import assess_captures
    from beepy.varroa.counting.rates import Count, Thresholds
    from beepy.varroa.counting.tally import Tally

    Count(sample or "debris", 0, 0 if sample == "bees" else None, days)  # Fails before the work.
    if table and table.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"{table}: name the table .csv or .xlsx.")
    judging: dict[str, Any] = {
        "sample": sample,
        "days": days,
        "on": date and date.date(),
        "thresholds": None if threshold is None else Thresholds.constant(threshold),
    }
    masks, overlays, white, dark = (p and p.absolute() for p in (masks, overlays, white, dark))
    job = _Job(_load(model), bees, options.Reader(white, dark, white_target), masks, overlays)
    job.check(sample)
    paths = beepy.io.find_cubes(*cubes, pooled=one_colony)
    captures = list(zip(paths, output_stems(paths), strict=True))
    inputs = {path.resolve() for path in (model, white, dark, resume, *paths) if path}
    if table:
        check_output(table, inputs)
    for picture in (picture for capture in captures for picture in job.outputs(capture)):
        if picture.resolve() in inputs:  # An earlier overlay can be read as a colour cube.
            check_output(picture, inputs)
    workers = 1 if len(captures) == 1 else workers

    def judge(name: str, found: list[dict[str, Any]], *, needed: bool) -> "Assessment | None":
        try:
            return assess_captures(list(map(Tally.from_dict, found)), **judging)
        except InputError as error:  # The sample is unclear.
            if needed:
                report(f"{name}: {error} Give --sample bees or --sample debris.")
                errors.append({"file": name, "error": str(error)})
            return None

    results: list[dict[str, Any]] = []
    errors: list[dict[str, str]] = []
    with (
        open_executor(scheduler=scheduler, workers=workers) as executor,
        progress_bar() as progress,
    ):
        for outcome in run_batch(
            job,
            captures,
            executor=executor,
            journal=resume,
            settings=resume and job.settings(),
            files=job.inputs,
            outputs=job.outputs,
            progress=progress,
        ):
            file = str(outcome.input[0])
            if outcome.error is not None:
                report(outcome.error)
                errors.append({"file": file, "error": outcome.error})
                continue
            assessment = judge(file, [outcome.result], needed=not one_colony)
            judged = {"assessment": assessment and assessment.to_dict()}
            results.append({"file": file} | outcome.result | judged)
            for warning in outcome.result["warnings"]:
                report(f"{file}: {warning}")
            if not as_json:
                typer.echo(_line(results[-1]))
                if assessment and not one_colony:
                    typer.echo(f"  {assessment}")

    colony = None
    if one_colony and results:
        colony = judge("The colony", results, needed=True)
        if colony and not as_json:
            simulated = ", simulated" if any(result["simulated"] for result in results) else ""
            typer.echo(f"Colony ({len(results)} of {len(captures)} cubes{simulated}): {colony}")
    if as_json and results:
        print_json({"captures": results, "colony": colony and colony.to_dict(), "errors": errors})
    if table and results:
        _write_table(table, results)
    if errors:
        raise typer.Exit(2)


@dataclass(frozen=True)
class _Job:
    """Detects in one capture and writes its pictures; it can be sent to another process."""

    model: "Model"
    bees: int | None
    reader: options.Reader
    masks: Path | None
    overlays: Path | None

    def __call__(self, capture: Capture) -> dict[str, Any]:
        from beepy.io.output import check_output

        cube = self.reader.cube(capture[0])
        pictures = self._pictures(capture)
        for picture in pictures.values():
            check_output(picture, cube.files)
        try:  # Under its path, so that a refusal says which of several namesakes is meant.
            named = self.model.detect(replace(cube, name=str(capture[0])), bees=self.bees)
        except InputError as error:
            if cube.shape[2] == 3 and len(cube.files) == 1:
                raise InputError(f"{error} {_BOARD}") from error
            raise
        detection = replace(named, name=cube.name)
        if self.masks:
            beepy.io.write_mask(pictures["mask"], detection.mask())
        if self.overlays:
            from PIL import Image

            marked = beepy.varroa.overlay(beepy.varroa.preview(cube), detection)
            with beepy.io.replacing(pictures["overlay"], kind="overlay") as file:
                Image.fromarray(marked).save(file, "PNG", compress_level=1)
        return detection.to_dict() | {kind: str(path) for kind, path in pictures.items()}

    def check(self, sample: str | None) -> None:
        options.parse_white_target(self.reader.white_target)
        if self.model.bee_counter is None and (sample == "bees" or self.bees is not None):
            raise InputError("The model knows no bees. Label some in green and calibrate again.")

    def settings(self) -> list[Any]:
        return [self.model.digest(), self.bees, *map(str, astuple(self.reader))]

    def inputs(self, capture: Capture) -> tuple[Path, ...]:
        if any(astuple(self.reader)):
            return self.reader.cube(capture[0]).files
        return beepy.io.cube_files(capture[0])

    def outputs(self, capture: Capture) -> list[Path]:
        return list(self._pictures(capture).values())

    def _pictures(self, capture: Capture) -> dict[str, Path]:
        places = {"mask": (self.masks, ".png"), "overlay": (self.overlays, "-overlay.png")}
        return {
            kind: folder / (capture[1] + end) for kind, (folder, end) in places.items() if folder
        }


def _load(path: Path | None) -> "Model":
    if path is None:
        raise InputError(f"Give --model, from `beepy varroa calibrate`. {_BOARD}")
    model = beepy.load_model(path)
    if not isinstance(model, beepy.varroa.Model):
        raise InputError(f"{path}: not a mite model. Make one with `beepy varroa calibrate`.")
    return model


def _line(result: dict[str, Any]) -> str:
    mites, on_bees, bees = result["mite_count"], result["mites_on_bees"], result["bee_count"]
    line = f"{result['file']}{' (simulated)' * result['simulated']}: {counted(mites, 'mite')}"
    if bees is None:
        return line
    if not bees and (on_bees or result["bees_uncounted"]):
        return f"{line}, bees not counted"
    return f"{line} ({on_bees} on bees, {mites - on_bees} loose), {counted(bees, 'bee')}"


def _write_table(path: Path, results: list[dict[str, Any]]) -> None:
    counts = ["file", "simulated", "acquired", "mite_count", "mites_on_bees", "bee_count"]
    figures = ["sample", "value", "low", "high", "unit", "threshold", "verdict"]
    rows = [
        [r[name] for name in counts] + [(r["assessment"] or {}).get(name) for name in figures]
        for r in results
    ]
    beepy.io.write_sheet(path, counts + figures, rows)
