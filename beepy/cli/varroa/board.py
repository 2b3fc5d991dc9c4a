"""``beepy varroa board``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import beepy
from beepy.cli.batch import ResumeOption, SchedulerOption, WorkersOption
from beepy.cli.console import JsonOption, print_json, progress_bar, report
from beepy.errors import InputError
from beepy.language import counted
from beepy.progress import Progress, silent

_UNCHECKED = (
    "An unchecked count gives no verdict. Check it on the Varroa page of `beepy dashboard`."
)


def board(
    pictures: Annotated[
        list[str],
        typer.Argument(metavar="PICTURE...", help="Photos, scans or a folder: parts of one board."),
    ],
    mite_size: Annotated[
        float | None,
        typer.Option(metavar="PX", help="A mite's long axis; by default found from each picture."),
    ] = None,
    days: Annotated[
        float | None, typer.Option(metavar="N", help="The days that the board was in.")
    ] = None,
    bees: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The bees washed or shaken over this tray."),
    ] = None,
    each: Annotated[
        bool, typer.Option("--each", help="Take each picture or folder as a board of its own.")
    ] = False,
    table: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write a row a board, as CSV or xlsx."),
    ] = None,
    detector: Annotated[
        Path | None,
        typer.Option(metavar="FILE", exists=True, dir_okay=False, help="From `train-board`."),
    ] = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    resume: ResumeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Estimate the mites in ordinary pictures of a bottom board or a white tray."""
    if days is not None and bees is not None:
        raise InputError("Give --days for a bottom board or --bees for a tray, not both.")
    if days is not None and not 0 < days <= 366:
        raise InputError(f"Days are {days:g}: give a number above 0, up to 366.")
    if table and table.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"{table}: name the table .csv or .xlsx.")
    if not each and (workers or scheduler or resume):
        raise InputError("--workers, --scheduler and --resume are for many boards: add --each.")
    if table:
        from beepy.io.output import check_output

        check_output(table)
    job = _Job(mite_size, detector and detector.absolute())
    with progress_bar() as progress:
        if each:
            counts, errors = _batch(job, pictures, workers, scheduler, resume, progress)
        else:
            counts, errors = [job(pictures, progress)], []
    boards = [count | _rate(count, days, bees) for count in counts]
    for count in boards:
        for note in filter(None, [*count["notes"], *(p["advice"] for p in count["pictures"])]):
            report(note)
    if table and boards:
        rows = list(map(_row, boards))
        beepy.io.write_sheet(table, list(rows[0]), [list(row.values()) for row in rows])
    if as_json:
        print_json({"boards": boards, "errors": errors} if each else boards[0])
    elif boards:
        typer.echo("\n".join([*map(_line, boards), _UNCHECKED]))
    if errors:
        raise typer.Exit(2)


@dataclass(frozen=True)
class _Job:
    """Counts one board; it can be sent to another process."""

    mite_size: float | None
    detector: Path | None

    def __call__(self, paths: Any, progress: Progress = silent) -> dict[str, Any]:
        counted = beepy.varroa.count_board(paths, **vars(self), progress=progress)
        return counted.to_dict()


def _batch(
    job: _Job,
    paths: list[str],
    workers: int | None,
    scheduler: str | None,
    resume: Path | None,
    progress: Progress,
) -> tuple[list[dict[str, Any]], list[dict[str, str]]]:
    from beepy.batch import open_executor, run_batch
    from beepy.varroa.boards.finding.detector import load_detector

    settings = resume and [job.mite_size, load_detector(job.detector).digest]
    counts, errors = [], []
    with open_executor(scheduler=scheduler, workers=workers) as executor:
        for outcome in run_batch(
            job,
            list(map(Path, dict.fromkeys(paths))),
            executor=executor,
            journal=resume,
            settings=settings,
            progress=progress,
        ):
            if outcome.error is None:
                counts.append({"board": str(outcome.input)} | outcome.result)
            else:
                report(outcome.error)
                errors.append({"board": str(outcome.input), "error": outcome.error})
    return counts, errors


def _rate(count: dict[str, Any], days: float | None, bees: int | None) -> dict[str, Any]:
    exposure, unit = (bees / 100, "mites per 100 bees") if bees else (days, "mites a day")
    if not exposure or _faults(count):
        return {"rate": None, "verdict": None}
    rate = {name: count[name] / exposure for name in ("estimate", "low", "high")}
    return {"rate": rate | {"unit": unit}, "verdict": None}


def _faults(count: dict[str, Any]) -> str:
    return ", ".join(sorted({picture["fault"] for picture in count["pictures"]} - {None}))


def _name(count: dict[str, Any]) -> str:
    files = [picture["file"] for picture in count["pictures"]]
    return count.get("board") or (files[0] if len(files) == 1 else f"{len(files)} pictures")


def _line(count: dict[str, Any]) -> str:
    name = _name(count) + " (simulated)" * count["simulated"]
    if faults := _faults(count):
        return f"{name}: cannot be counted ({faults.replace('_', ' ')})."
    line = f"{name}: about {counted(count['estimate'], 'mite')} ({count['low']} to {count['high']})"
    if count["rate"]:
        line += ", or {estimate:.1f} {unit} ({low:.1f} to {high:.1f})".format(**count["rate"])
    return f"{line}."


def _row(count: dict[str, Any]) -> dict[str, Any]:
    rate, faults = count["rate"] or {}, _faults(count)
    return {
        "board": _name(count),
        "simulated": count["simulated"],
        "taken": count["taken"],
        **{name: None if faults else count[name] for name in ("estimate", "low", "high")},
        "rate": rate.get("estimate"),
        "unit": rate.get("unit"),
        "faults": faults,
    }
