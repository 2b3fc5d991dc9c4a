"""The judge's opinion of each proposed place."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from beepy.varroa.boards.finding.detector import Detector
from beepy.varroa.boards.finding.proposals import apart, propose
from beepy.varroa.boards.finding.views import JUDGE_MITE, PATCH, WHITE, Pyramid

LEAST_PROBABILITY = 0.01
_MOST = 20_000  # Ten times the heaviest fall after a treatment.
_ROUND = 96


@dataclass(frozen=True)
class Candidates:
    """Places, likeliest first. Column 0 of ``features`` is the logit."""

    places: np.ndarray
    features: np.ndarray


def sigmoid(logits: np.ndarray) -> np.ndarray:
    """Turn logits into probabilities."""
    return (1 + np.tanh(logits.astype(float) / 2)) / 2


def patches_at(pyramid: Pyramid, places: np.ndarray, lengths: np.ndarray | float) -> np.ndarray:
    """Return the judge's view of each place, for a mite of the given length."""
    steps = np.broadcast_to(lengths, len(places)) / JUDGE_MITE
    patches = [pyramid.cut(place, step, PATCH) for place, step in zip(places, steps, strict=True)]
    return np.array(patches, np.uint8).reshape(-1, PATCH, PATCH, 3)


def find_candidates(
    detector: Detector, pyramid: Pyramid, length: float, blur: float, odd_sized: np.ndarray | None
) -> Candidates:
    """Return what might be a mite of ``length`` pixels.

    ``odd_sized`` are further proposals, judged at their own size in case that length is wrong.
    """
    proposed = propose(partial(detector.run, "proposer"), pyramid, length)[:_MOST]
    proposed[:, 2] = length
    rounds = [judged(detector, pyramid, proposed[:0] if odd_sized is None else odd_sized)]
    for start in range(0, len(proposed), _ROUND):
        rounds.append(judged(detector, pyramid, proposed[start : start + _ROUND]))
        # The proposals come best first, so after a round without a likely mite few are left.
        if sigmoid(rounds[-1][:, 4]).sum() < 0.5:
            break
    found = np.concatenate(rounds)
    found = found[np.argsort(-found[:, 4], kind="stable")]
    found = found[apart(found, length)]
    features = np.column_stack([found[:, [4, 3]], np.log2(found[:, 2] / length), found[:, 5:]])
    features[:, 0] = in_company(features, length, blur)
    order = np.argsort(-features[:, 0], kind="stable")
    order = order[sigmoid(features[order, 0]) >= LEAST_PROBABILITY]
    return Candidates(found[order, :2], features[order].astype(np.float32))


def plainness(judge: np.ndarray, proposer: np.ndarray) -> np.ndarray:
    """Return nearly 1 for what both networks' logits call a mite firmly, and else nearly 0."""
    return sigmoid(_joint_logit(judge, proposer) - 4)


def _joint_logit(judge: np.ndarray, proposer: np.ndarray) -> np.ndarray:
    return judge + 0.8 * proposer


def in_company(features: np.ndarray, length: float, blur: float) -> np.ndarray:
    """Return the logits that allow for what else the picture holds.

    The prior odds are those of its plain mites against its look-alikes, so a doubtful thing is a
    mite on a clean sheet and a crumb on a dirty one. The plain mites also set the size and colour,
    and the networks' doubt of short and blurred mites is made up for.

    The weights come from a logistic regression on ten photos that a trial fit had not seen: shrunk,
    blurred, paled, darkened, on painted boards, with most mites or most debris taken out, and with
    the sizes upset as a tilted phone would.
    """
    judge, proposer, octaves, darkness, redness, _yellowness = features.T
    plain = plainness(judge, proposer)
    trust, share = plain.sum() / (plain.sum() + 2), plain / (plain.sum() + 1e-9)
    both = _joint_logit(judge, proposer)
    lookalikes = sigmoid(both + 4) @ sigmoid(3 - both)
    prior = np.log((plain.sum() + 1) / (lookalikes + 4))
    odd_size = np.minimum((octaves - trust * share @ octaves) ** 2, 0.1)
    paler = trust * np.clip(share @ darkness - darkness, 0, 0.5)
    odd_colour = trust * np.minimum(abs(redness - share @ redness), 0.25)
    short, soft = np.log2(20 / np.clip(length, 11, 20)), np.clip(blur, 0.12, 0.3) - 0.12
    picture = 1.5 * prior + 1.4 * short + 9.85 * soft + 1
    logits = 0.77 * judge + 0.4 * proposer + picture
    logits -= 39 * odd_size + 4.95 * paler + 2.2 * odd_colour
    # A young mite is unlike its company. What the judge believes in must stay in the review.
    return np.maximum(logits, -3.5 - np.logaddexp(0, -judge))


def judged(detector: Detector, pyramid: Pyramid, proposed: np.ndarray) -> np.ndarray:
    """Return proposals with their length measured, then the judge's logit and their colour."""
    patches = patches_at(pyramid, proposed[:, :2], proposed[:, 2])
    answers = detector.run("judge", patches)
    doubtful = abs(answers[:, 0]) < 3
    mirrored = detector.run("judge", patches[doubtful, ::-1].transpose(0, 2, 1, 3)[:, ::-1])
    answers[doubtful] = (answers[doubtful] + mirrored) / 2
    middle = slice(PATCH // 2 - 5, PATCH // 2 + 5)
    red, green, blue = np.log(patches[:, middle, middle].mean(axis=(1, 2)) / WHITE + 0.05).T
    found = np.column_stack([proposed[:, :4], answers[:, 0], -green, red - green, green - blue])
    found[:, 2] *= 2 ** answers[:, 1]
    return found
