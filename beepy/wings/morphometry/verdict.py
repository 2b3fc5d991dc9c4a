"""From a colony's landmarks to a verdict: typical, mixed, unknown or too few wings."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from beepy.forewing.shapes import MEAN_FOREWING
from beepy.wings.morphometry.ancestry import MOST_IN_A_CROSS, Ancestry, Likelihoods, Share
from beepy.wings.morphometry.discriminant import normalised
from beepy.wings.morphometry.lineages import are_lineages
from beepy.wings.morphometry.reference import WORKER_SIZE, Reference, known_differences
from beepy.wings.morphometry.regions import Region
from beepy.wings.morphometry.sisters import two_groups
from beepy.wings.morphometry.yardstick import Expectation, Yardstick, expectation, measured

TYPICAL, MIXED, UNKNOWN, TOO_FEW = "typical", "mixed", "unknown", "too few wings"
MIN_WINGS = 5
"""The fewest wings that get a verdict."""
MIN_TYPICALITY = 0.002
SURE = 0.9
CLOSE_CALL = 1 / 3  # A pure or a mixed colony is this likely, though the verdict is the other.
ATYPICAL, NO_CANDIDATE, UNDECIDED, UNNAMED = "atypical", "no candidate", "undecided", "unnamed"
_OUTSIDE_ODDS, _STRONG_ODDS = 20, 10
_RARE_ODDS = {"A": 100, "O": 10}  # Lineage A lies between the others, so their crosses mimic it.
_SURE_OF_A = 0.95
_MOST_MIXED = 0.45  # The chance of a cross that a typical colony may have.
RULED_OUT, _MOST_MEMBERS = 0.05, 3


def wilson_95(count: int, total: int) -> tuple[float, float]:
    """Return Wilson's 95% interval for ``count / total``; scipy.stats is too slow to import.

    >>> [round(end, 2) for end in wilson_95(10, 10)]
    [0.72, 1.0]
    """
    z = 1.959964
    middle = (count + z**2 / 2) / (total + z**2)
    reach = z * (count * (total - count) / total + z**2 / 4) ** 0.5 / (total + z**2)
    return max(0.0, middle - reach), min(1.0, middle + reach)


@dataclass(frozen=True)
class Verdict:
    """What wing shape says about a colony.

    Attributes:
        kind: "typical", "mixed", "unknown" or "too few wings".
        wings: How many wings were judged.
        cause: Why a colony is unknown: it is "atypical" of every hypothesis, the reference fits it
            far better with "no candidate" of the user's, it is "undecided" between hypotheses, or
            its group goes "unnamed" because the reference is too weak there.
        group: A typical colony's lineage, or class of an own reference.
        member: Its class within that group, if that can be told.
        members: The classes within that group that cannot be ruled out, if they are at most three.
        of_lineages: Whether the groups are the lineages A, C, M and O.
        nearest: The likeliest group if the colony had to be a pure one.
        nearest_class: The likeliest class, likewise.
        probabilities: That the colony is a pure one of each group.
        mixed_probability: That it is a mixture. With ``probabilities`` it sums to 1.
        class_probabilities: For each class, if the colony is a pure one.
        shares: The mixtures that fit, best first; for a typical colony, those of its own group.
        group_shares: Each group's likeliest share and its 95% interval, whatever the partner.
            Neither a region nor candidates change these.
        typicality: The share of colonies under the best hypothesis that would lie farther from its
            mean.
        two_groups: How many wings lie in each, if they fall into two distinct groups.
        wing_votes: The group that each single wing is nearest to.
    """

    kind: str
    wings: int
    cause: str | None = None
    group: str | None = None
    member: str | None = None
    members: tuple[str, ...] = ()
    of_lineages: bool = False
    nearest: str | None = None
    nearest_class: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    mixed_probability: float | None = None
    class_probabilities: dict[str, float] = field(default_factory=dict)
    shares: tuple[Share, ...] = ()
    group_shares: dict[str, tuple[float, float, float]] = field(default_factory=dict)
    typicality: float | None = None
    two_groups: tuple[int, int] | None = None
    wing_votes: tuple[str, ...] = field(default=(), repr=False)

    @property
    def votes(self) -> dict[str, int]:
        """How many single wings are nearest to each group, most first."""
        return dict(Counter(self.wing_votes).most_common())

    @property
    def share(self) -> Share | None:
        """The best of :attr:`shares`."""
        return self.shares[0] if self.shares else None


def judge_landmarks(
    landmarks: ArrayLike,
    reference: Reference,
    *,
    region: str | Region | None = None,
    candidates: Iterable[str] | None = None,
    pixels_per_mm: ArrayLike | None = None,
) -> Verdict:
    """Judge one colony by the shape of its wings.

    Args:
        landmarks: Shape (n, 19, 2), in IdentiFly's order.
        reference: What to compare with.
        region: Where the colony stands: one of ``REGIONS``, or a country.
        candidates: The groups or classes to choose among; by default all.
        pixels_per_mm: Each wing's scale, which only the lengths of DAWINO use.

    Returns:
        The verdict. Unlike ``judge``, this takes every wing for a sound worker's.

    Examples:
        >>> from beepy.wings.morphometry.reference import default_reference
        >>> from beepy.forewing.shapes import shape_landmarks
        >>> reference = default_reference()
        >>> means = dict(zip(reference.classes, reference.discriminant.means))
        >>> cross = shape_landmarks(0.6 * means["mellifera"] + 0.4 * means["carnica"])
        >>> verdict = judge_landmarks([cross] * 10, reference)
        >>> verdict.kind, verdict.share.of, verdict.share.against, round(verdict.share.value, 1)
        ('mixed', 'M', 'C', 0.6)
    """
    place = None if region is None else Region.named(region)
    expected = expectation(reference, place, tuple(candidates or ()))
    points = np.asarray(landmarks, float)
    if not len(points):
        return Verdict(TOO_FEW, 0)
    features, stick = measured(points, reference, pixels_per_mm)
    mean, groups, anywhere = features.mean(axis=0), stick.groups, expectation(reference, None, ())
    fits = Likelihoods(stick.statistics.spread(features), mean, stick.group)
    fit = free = Ancestry(fits, expected)
    if expected is not anywhere:
        free = Ancestry(fits, anywhere)
    mixed = max(fit.mixed, free.mixed)  # So that narrowing the choice never clears a cross.

    possible = np.unique(stick.group[expected.priors > 0]).tolist()
    by_group = np.bincount(stick.group, fit.pure)
    nearest = int(by_group.argmax())
    shares = _shares(fit, groups, possible, expected, mixed, nearest)
    group_shares = {name: free.share(g) for g, name in enumerate(groups) if len(groups) > 1}
    is_mixed = mixed > 0.5 and bool(shares)
    typicality = fit.typicality(mixed=is_mixed)
    if is_mixed:
        kind, named = MIXED, [shares[0].of, shares[0].against]
        inside = shares[0].low > 0 and shares[0].high < 1 - fit.shortfall()
        decided = inside or (mixed > 1 - CLOSE_CALL and are_lineages(groups))
    else:
        kind, named = TYPICAL, [groups[nearest]]
        # Judged as from anywhere, so that narrowing the choice makes nothing typical.
        anyhow = free.pure[stick.group == nearest].sum() * (1 - free.mixed)
        mimicked = groups[nearest] == "A" and "A" not in expected.usual and anyhow <= _SURE_OF_A
        own = group_shares.get(groups[nearest], [1])[0] + free.shortfall()
        no_cross = mixed < _MOST_MIXED and own >= MOST_IN_A_CROSS
        decided = by_group[nearest] >= SURE and no_cross and not mimicked
    outside = bool(candidates) and free.evidence - fit.evidence > np.log(_OUTSIDE_ODDS)
    doubts = {
        ATYPICAL: free.typicality(mixed=free.mixed > 0.5) < MIN_TYPICALITY
        or _of_other_bees(reference, stick, free, mean),
        NO_CANDIDATE: outside or (mixed > 0.5 and not shares),
        UNDECIDED: not decided,
        UNNAMED: any(map(reference.bar, named)),
    }
    cause = next((cause for cause, holds in doubts.items() if holds), None)
    if len(points) < MIN_WINGS:
        kind, cause = TOO_FEW, None
    elif cause:
        kind = UNKNOWN
    members = _members(reference, stick, fits, expected, nearest) if kind == TYPICAL else ()
    told = len(members) == 1 and (
        (place and members[0] in place.native) or not reference.bar(members[0])
    )

    wing = stick.statistics.wing_spread
    chances = normalised(wing.log_density(wing.distances(features), wing.doubts)) * expected.priors
    votes = (chances @ np.eye(len(groups))[stick.group]).argmax(axis=1)
    return Verdict(
        kind,
        len(points),
        cause=cause,
        group=groups[nearest] if kind == TYPICAL else None,
        member=members[0] if told else None,
        members=members,
        of_lineages=are_lineages(groups),
        nearest=groups[nearest],
        nearest_class=reference.classes[fit.pure.argmax()],
        probabilities={groups[g]: float(by_group[g]) * (1 - mixed) for g in possible},
        mixed_probability=mixed,
        class_probabilities={
            reference.classes[k]: float(fit.pure[k])
            for k in np.argsort(-fit.pure).tolist()
            if expected.priors[k]
        },
        shares=shares,
        group_shares=group_shares,
        typicality=typicality,
        two_groups=two_groups(features, stick.statistics, *free.likeliest_cross()),
        wing_votes=tuple(groups[vote] for vote in votes.tolist()),
    )


def _shares(
    fit: Ancestry,
    groups: list[str],
    possible: list[int],
    expected: Expectation,
    mixed: float,
    nearest: int,
) -> tuple[Share, ...]:
    """Return the mixtures that are a fifth as likely as the best, for a pure colony its own.

    A rare partner must beat the usual ones by far. All mixtures add up to the chance ``mixed``.
    """
    lead = None if mixed > 0.5 else nearest
    odds = [1 if name in expected.usual else _RARE_ODDS.get(name, 1) for name in groups]
    weights = {
        (one, other): fit.mixtures[one, other] / max(odds[one], odds[other])
        for one, other in combinations(possible, 2)
        if lead in (None, one, other)
    }
    shares = []
    for pair in sorted(weights, key=weights.__getitem__, reverse=True)[:3]:
        if weights[pair] >= max(weights.values()) / 5:
            of, against = pair
            value, low, high = fit.share(of, against)
            if lead == against or (lead is None and value < 0.5):
                of, against = against, of
                value, low, high = (round(1 - end, 2) for end in (value, high, low))
            high = high if lead is None else 1.0  # The pure hypothesis stands, so it lies inside.
            chance = mixed * float(fit.mixtures[pair]) / (fit.mixed or 1)
            shares.append(Share(groups[of], groups[against], value, low, high, chance))
    return tuple(shares)


def _members(
    reference: Reference, stick: Yardstick, fits: Likelihoods, expected: Expectation, group: int
) -> tuple[str, ...]:
    """Return a group's classes that cannot be ruled out, or none if they are many.

    The mean of a class of few colonies is too unsure to rule it out where its twin fits.
    """
    inside = np.flatnonzero((stick.group == group) & (expected.weights > 0))
    lent = np.where(stick.twins[inside], fits.pure, -np.inf).max(axis=1)
    chances = normalised(lent + np.log(expected.weights[inside]))
    order = np.lexsort((-stick.statistics.colonies[inside], -chances))
    left = [reference.classes[k] for k in inside[order[chances[order] >= RULED_OUT]]]
    return tuple(left) if len(left) <= _MOST_MEMBERS else ()


def _of_other_bees(reference: Reference, stick: Yardstick, fit: Ancestry, mean: np.ndarray) -> bool:
    """Return whether bees that an own reference lacks explain the wings far better than it does.

    Typicality weighs all directions alike, and so misses a departure along a few known ones.
    """
    if reference.groups != reference.classes:  # The shipped one holds all those bees.
        return False
    shapes = WORKER_SIZE * np.stack([MEAN_FOREWING, *known_differences()])
    features = reference.features(shapes, 1)[:, : stick.rows.shape[1]] @ stick.rows.T
    own, anywhere = fit.fits.spread, expectation(reference, None, ())
    wide = own.widened(features[1:] - features[0])
    rival = Ancestry(Likelihoods(wide, mean, stick.group), anywhere)
    # The evidence leaves out the determinant, which is the price of the wider spread.
    price = np.linalg.slogdet(own.whiten)[1] - np.linalg.slogdet(wide.whiten)[1]
    return bool(rival.evidence - price - fit.evidence > np.log(_STRONG_ODDS))
