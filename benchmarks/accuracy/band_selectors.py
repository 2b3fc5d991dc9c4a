"""Object F1 of a few selected bands: ``python -m benchmarks.accuracy.band_selectors [--design]``.

On the scenes of ``real_scenes`` that have many bands, the bands are selected and ``auto``
is calibrated on one half and scored on the other, with both directions pooled.
"""

import sys
from collections import defaultdict

import numpy as np

import beepy
from beepy.varroa import Score
from benchmarks.accuracy.real_scenes import scenes, strokes

SUBSETS = [f"{name}:{count}" for count in (3, 4, 6) for name in ("r2", "covproc")] + ["all"]


def main(arguments: list[str]) -> None:
    chosen = [scene for scene in scenes(arguments) if not scene.name.endswith("rgb")]
    print(f"| bands | labels | {' | '.join(scene.name for scene in chosen)} | mean |")
    print("|---|---|" + "--:|" * (len(chosen) + 1))
    for kind, seeds in ("full", [None]), ("strokes", range(3)):
        scores = defaultdict(Score)
        for scene, seed in ((scene, seed) for scene in chosen for seed in seeds):
            for (fitted, labels), (scored, truth) in scene.halves, scene.halves[::-1]:
                found = beepy.varroa.compare(
                    fitted,
                    labels if seed is None else strokes(labels, seed),
                    test=scored,
                    test_labels=truth,
                    methods="auto",
                    bands=SUBSETS,
                    curves=False,
                )
                nothing = beepy.varroa.score_objects(np.zeros_like(truth), truth)
                for trial in found.trials:
                    scores[trial.subset, scene.name] += trial.score or nothing
        for subset in SUBSETS:
            f1 = [scores[subset, scene.name].f1 for scene in chosen]
            cells = " | ".join(f"{value:.2f}" for value in (*f1, np.mean(f1)))
            print(f"| {subset} | {kind} | {cells} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
