"""Verdicts of models from strokes: ``python -m benchmarks.accuracy.stroke_verdicts [METHOD]``.

Each real scene is calibrated with 20 seeds of strokes. The first table asks whether the models
that do badly on the other half give no verdict on it. It asks as a user does, by ``detect`` and
``assess_captures``, and also counts those that the calibration's check alone holds back. The
paper's capture has no other half, so its full labels score it. The second table judges pictures of
bees without mites. ``--more-seeds`` takes 100 other seeds. With ``--boards`` there is only the
first table, of the photos of real mites that had no say in the design.
"""

import sys
from collections import Counter
from pathlib import Path

import beepy
from beepy.varroa import Detection, Model, Thresholds, assess_captures, calibrate, score_objects
from benchmarks.accuracy.real_scenes import Scene, directions, scenes, strokes
from benchmarks.data import real_data

Run = tuple[Model, Detection | None, float]

_SEEDS, _MORE_SEEDS = range(500, 520), range(7000, 7100)


def main(arguments: list[str]) -> None:
    method = next((word for word in arguments if not word.startswith("--")), "auto")
    seeds = _MORE_SEEDS if "--more-seeds" in arguments else _SEEDS
    chosen = scenes(arguments)
    if "--boards" in arguments:
        _print_held_back({s.name: _runs(s, method, seeds) for s in chosen if s.kept_apart})
        return
    paper = real_data() / "cubes" / "paper-capture"
    labels = beepy.read_labels(paper / "capture-labels.png")
    scored: dict[str, list[Run]] = {paper.name: []}
    for seed in seeds:
        model = calibrate(paper / "capture.hdr", strokes(labels, seed), method)
        found = model.detect(paper / "capture.hdr")
        scored[paper.name].append((model, found, score_objects(found.mask(), labels).f1))
    scored |= {scene.name: _runs(scene, method, seeds) for scene in chosen}
    _print_held_back(scored)

    print("\n| mite-free bees | verdicts against 1 per 100 bees |\n|---|---|")
    live = real_data() / "cubes" / "more-scenes" / "live-bees-rgb"
    for clean in (paper / "clean-bees.hdr", live / "healthy.hdr"):
        verdicts = Counter(_verdict(model, clean) for model, *_ in scored[clean.parent.name])
        print(f"| {clean.stem} | {dict(verdicts)} |")


def _runs(scene: Scene, method: str, seeds: range) -> list[Run]:
    made = (run for seed in seeds for run in directions(scene, method, seed))
    return [(model, finds, score.f1) for model, finds, score in made if model]


def _print_held_back(scored: dict[str, list[Run]]) -> None:
    print("| scene | held back, of F1 under 0.6 | held back, of F1 over 0.85 |\n|---|--:|--:|")
    for name, runs in (scored | {"all": [run for part in scored.values() for run in part]}).items():
        bad, good = [run for run in runs if run[2] < 0.6], [run for run in runs if run[2] > 0.85]
        print(f"| {name} | {_held_back(bad)} | {_held_back(good)} |")


def _held_back(runs: list[Run]) -> str:
    held = sum(
        found is None or assess_captures(found, days=1).doubt == "calibration"
        for _, found, _ in runs
    )
    return f"{held} of {len(runs)} ({sum(model.poor for model, _, _ in runs)} by the check)"


def _verdict(model: Model, cube: Path) -> str:
    try:
        found = model.detect(cube)
        return assess_captures(found, sample="bees", thresholds=Thresholds.constant(1)).verdict
    except beepy.InputError:
        return "refused"


if __name__ == "__main__":
    main(sys.argv[1:])
