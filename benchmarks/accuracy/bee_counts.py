"""Bees that are hard to count, simulated: ``python -m benchmarks.accuracy.bee_counts``.

A count is right within 15%. Saying that the bees cannot be counted is never wrong.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

import cv2
import numpy as np

from beepy import Cube
from beepy.demo import Clutter, SimulatedCapture, brush_strokes, simulate_capture
from beepy.varroa import Model, calibrate

_SEEDS = range(8100, 8112)
_OUTCOMES = "right", "not counted", "wrong"


def main() -> None:
    outcomes: dict[str, Counter] = defaultdict(Counter)
    for seed in _SEEDS:
        labelled = simulate_capture(seed, scene="calibration", size=384)
        strokes = brush_strokes(labelled.labels, seed=seed)
        model = calibrate(labelled.cube, strokes if seed % 2 else labelled.labels)
        for kind, cube, bees in _pictures(seed):
            outcomes[kind][_outcome(model, cube, bees)] += 1
        two = simulate_capture(seed, scene="calibration", size=160, bees=2)
        outcome = _outcome(calibrate(two.cube, two.labels), _sample(seed, 12).cube, 12)
        outcomes["calibrated on two bees"][outcome] += 1
    print(f"| | {' | '.join(_OUTCOMES)} |\n|---|--:|--:|--:|")
    for kind, counts in outcomes.items():
        print(f"| {kind} | {' | '.join(str(counts[outcome]) for outcome in _OUTCOMES)} |")


def _sample(seed: int, bees: int, *, piled: bool = False) -> SimulatedCapture:
    clutter = Clutter(piled_bees=piled)
    return simulate_capture(seed, size=320, bees=bees, mites_on_bees=2, clutter=clutter)


def _pictures(seed: int) -> Iterator[tuple[str, Cube, int]]:
    for bees in 6, 12, 28:
        yield "6 to 28 in one layer", _sample(seed, bees).cube, bees
    for piles in (4, 6), (10, 16):
        for bees in piles:
            yield "a pile of {} or {}".format(*piles), _sample(seed, bees, piled=True).cube, bees
    cube = _sample(seed, 12).cube
    bands = np.moveaxis(np.asarray(cube), 2, 0)
    for scale in 0.4, 0.6, 0.8, 1.3, 1.8:
        resized = [cv2.resize(band, None, None, scale, scale, cv2.INTER_AREA) for band in bands]
        yield "12 at 0.4 to 1.8 times the size", Cube(np.dstack(resized), cube.wavelengths), 12


def _outcome(model: Model, cube: Cube, bees: int) -> str:
    found = model.detect(cube)
    if found.bees_uncounted or found.bee_count is None:
        return "not counted"
    return "right" if abs(found.bee_count - bees) <= 0.15 * bees else "wrong"


if __name__ == "__main__":
    main()
