"""The mite detector on real boards that it was not fitted on, and on pictures that are no board.

Give a detector's file to score that one. A hit lies within 0.6 mite lengths of a label, and each
label is hit once. The tiles of a photo are searched one by one, and ranked together.
"""

import csv
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from sklearn.datasets import load_sample_images

from beepy.io.images import picture_tags, read_picture
from beepy.varroa.boards.finding.detector import Detector, load_detector
from beepy.varroa.boards.finding.estimate import estimate
from beepy.varroa.boards.finding.search import search_picture
from beepy.varroa.boards.training.labels import Labelled, read_labels
from benchmarks.data import real_data

BOARDS = real_data() / "boards"
LOOSE_BOXES = 1.25  # By so much the boxes of tinted-boards are larger than their mites.
LEFT_OUT_DEBRIS = "12.jpg"


def hits(places: np.ndarray, mites: np.ndarray, length: float) -> list[bool]:
    """Return which candidates, taken likeliest first, are the first to lie on a mite."""
    free, found = np.ones(len(mites), bool), []
    for place in places:
        away = np.where(free, np.hypot(*(mites - place).T), np.inf)
        found.append(bool(away.min(initial=np.inf) < 0.6 * length))
        if found[-1]:
            free[away.argmin()] = False
    return found


def tiles_by_photo(folder: str) -> dict[str, list[Labelled]]:
    photos = defaultdict(list)
    for tile in read_labels(BOARDS / folder):
        photos[Path(tile.photo).name].append(tile)
    return photos


def tinted(detector: Detector, *, size_given: bool) -> None:
    total: Counter[str] = Counter()
    for name, tiles in tiles_by_photo("tinted-boards").items():
        boxes = np.concatenate([tile.boxes for tile in tiles])
        length = float(np.median(boxes[:, 2:].max(axis=1))) / LOOSE_BOXES
        searches = [
            search_picture(
                read_picture(tile.path, colour=True),
                mite_size=length if size_given else None,
                detector=detector,
            )
            for tile in tiles
        ]
        chances = np.concatenate([search.probabilities for search in searches])
        right = np.concatenate(
            [hits(s.places, t.boxes[:, :2], length) for s, t in zip(searches, tiles, strict=True)]
        )
        counts = {
            "mites": len(boxes),
            "called": int((chances >= 0.5).sum()),
            "right": int(right[chances >= 0.5].sum()),
            "among the best": int(right[np.argsort(-chances)[: int(1.5 * len(boxes)) + 20]].sum()),
        }
        total.update(counts)
        sizes = [f"{search.mite_size:.0f} {search.fault or ''}".strip() for search in searches]
        print(f"  {name}: {counts}, {estimate(chances)}; {length:.1f} px, searched at {sizes}")
    print(
        f"Tinted boards, size {'given' if size_given else 'found'}: "
        f"F1 {2 * total['right'] / (total['called'] + total['mites']):.3f}; the best 1.5 N + 20 "
        f"hold {total['among the best'] / total['mites']:.1%}"
    )


def scans(detector: Detector, *, with_dpi: bool) -> None:
    with (BOARDS / "scans" / "counts.csv").open(encoding="utf-8") as file:
        counts = {row["file"]: int(row["mites"]) for row in csv.DictReader(file)}
    errors, held = [], 0
    for name, count in counts.items():
        path = BOARDS / "scans" / name
        dpi = picture_tags(path).dpi if with_dpi else None
        search = search_picture(read_picture(path, colour=True), dpi=dpi, detector=detector)
        guess = estimate(search.probabilities)
        errors.append(abs(guess.count - count))
        held += guess.low <= count <= guess.high
        how = f"{search.mite_size:.1f} px by {search.size_from}, fault {search.fault}"
        print(f"  {name}: the owner's {count}, {guess}; {how}")
    print(
        f"Scans {'with' if with_dpi else 'without'} their dpi: median error {np.median(errors)}, "
        f"mean {np.mean(errors):.1f}; the range holds {held} of {len(counts)}"
    )


def refusals(detector: Detector) -> None:
    wings, rng = real_data() / "wings", np.random.default_rng(0)
    files = {
        "Debris left out of the fit": [BOARDS / "debris" / LEFT_OUT_DEBRIS],
        "A tray from too far": sorted((BOARDS / "coarse").glob("*.jpg")),
        "Slides of wings": sorted((wings / "slides").glob("*.jpg")),
        "Photos of one wing": sorted((wings / "mottled-paper").glob("*.jpg")),
        "More of them": sorted([*wings.glob("photos/*.jpg"), *wings.glob("six-lines/*/*.jpg")]),
    }
    groups = {
        name: ((read_picture(path, colour=True), picture_tags(path).dpi) for path in paths)
        for name, paths in files.items()
    }
    groups["Other things"] = [(photo, None) for photo in load_sample_images().images]
    groups["A blank sheet"] = [(rng.normal(240, 3, (3508, 2480)).astype(np.uint8), 300)]
    for name, pictures in groups.items():
        searches = [search_picture(rgb, dpi=dpi, detector=detector) for rgb, dpi in pictures]
        faults = dict(Counter(search.fault for search in searches))
        most = max(estimate(search.probabilities).count for search in searches)
        print(f"{name}: faults {faults}, at most {most} mites, {searches[0].mite_size:.1f} px")


if __name__ == "__main__":
    chosen = load_detector(Path(sys.argv[1]) if sys.argv[1:] else None)
    for helped in True, False:
        tinted(chosen, size_given=helped)
        scans(chosen, with_dpi=helped)
    refusals(chosen)
