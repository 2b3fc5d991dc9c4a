"""One dated result for a colony: a count of mites, or a verdict on its wings."""

import datetime
import io
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from beepy.errors import InputError
from beepy.language import N_, _, current_language, ngettext, number
from beepy.language import counted as counted
from beepy.records.colony import Colony, check_past, plain_date, tidy_note
from beepy.varroa.counting.rates import (
    CAMERA_SAMPLES,
    Assessment,
    Count,
    Sample,
    Thresholds,
    assess,
    short_number,
)

if TYPE_CHECKING:
    import numpy

METHODS = {
    "wash": N_("wash"),
    "sugar shake": N_("sugar shake"),
    "bottom board": N_("bottom board"),
    "bees": N_("camera, bees"),
    "debris": N_("camera, debris"),
    "wings": N_("wings"),
}
"""What each kind of result is called in tables and reports."""

_PICTURE_PIXELS = 2000  # 300 dpi across a printed page.


@dataclass(frozen=True)
class Picture:
    """A JPEG picture that is kept with a result.

    Attributes:
        caption: What it shows.
        content: The JPEG file.
    """

    caption: str
    content: bytes = field(repr=False)

    @classmethod
    def of(cls, pixels: "numpy.ndarray", caption: str) -> Self:
        """Make one from a grey or RGB uint8 array, at no more than the size that prints.

        Args:
            pixels: The picture.
            caption: What it shows.

        Returns:
            The picture to keep.
        """
        from PIL import Image

        picture, content = Image.fromarray(pixels), io.BytesIO()
        picture.thumbnail((_PICTURE_PIXELS, _PICTURE_PIXELS))
        picture.save(content, "JPEG", quality=88, subsampling=0)
        return cls(caption, content.getvalue())


@dataclass(frozen=True)
class WingFinding:
    """The verdict on a colony's wings, as it was on the day.

    Attributes:
        verdict: Its code, such as "typical".
        label: The verdict in a few English words.
        wings: How many wings were measured.
        lineage: The lineage, if one was named.
        subspecies: The subspecies, if one was named.
        sentence: The verdict in full.
        indices: The mean of each of the breeders' indices.
    """

    verdict: str
    label: str
    wings: int
    lineage: str | None = None
    subspecies: str | None = None
    sentence: str = ""
    indices: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)

    @property
    def headline(self) -> str:
        """The verdict in a few words of the reader's language."""
        if current_language() == "en":
            return self.label
        from beepy.wings.wording import stored_headline

        return stored_headline(self.verdict, self.lineage, self.subspecies)


@dataclass(frozen=True)
class Result:
    """What was found on one day, with all that a report needs to say about it later.

    Attributes:
        date: The day on which the sample was taken.
        finding: A count of mites, or a verdict on wings.
        note: Any remark.
        model_digest: The SHA-256 of the model, if one was used.
        inputs: The SHA-256 of each input file, by name.
        simulated: Whether it comes from demo data. Real records refuse it.
        poor_calibration: Whether the camera's model did too badly to give any verdict.
        facts: Sentences of its own, by heading. `describe` adds those that its details give.
        details: The full result, as its command prints it with ``--json``.
        pictures: What was counted or measured, annotated.
    """

    date: datetime.date
    finding: Count | WingFinding
    _keywords: KW_ONLY
    note: str = ""
    model_digest: str = ""
    inputs: Mapping[str, str] = field(default_factory=dict)
    simulated: bool = False
    poor_calibration: bool = False
    facts: Mapping[str, str] = field(default_factory=dict, repr=False)
    details: Mapping[str, Any] = field(default_factory=dict, repr=False)
    pictures: tuple[Picture, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "date", plain_date(self.date))
        object.__setattr__(self, "note", tidy_note(self.note))

    @property
    def kind(self) -> str:
        """The count's sample, or "wings"."""
        return self.finding.sample if isinstance(self.finding, Count) else "wings"

    @property
    def method(self) -> str:
        """What its kind is called in tables."""
        return METHODS[self.kind]

    @property
    def method_label(self) -> str:
        """How it was found, in the reader's language."""
        method = _(self.method)
        return _("{method}, photo").format(method=method) if self.by_photo else method

    @property
    def by_hand(self) -> bool:
        """Whether a person counted it and typed it in."""
        return self.kind not in (*CAMERA_SAMPLES, "wings") and not self.model_digest

    @property
    def by_photo(self) -> bool:
        """Whether it was counted in an ordinary picture and checked by a person."""
        return self.kind not in (*CAMERA_SAMPLES, "wings") and bool(self.model_digest)

    @property
    def sample_size(self) -> str:
        """What was counted or measured, in words."""
        found = self.finding
        if isinstance(found, WingFinding):
            return ngettext("{n} wing", "{n} wings", found.wings).format(n=number(found.wings))
        mites = ngettext("{n} mite", "{n} mites", int(found.mites)).format(n=number(found.mites))
        if found.bees is not None:
            message = ngettext("{mites} on {n} bee", "{mites} on {n} bees", int(found.bees))
            return message.format(mites=mites, n=number(found.bees))
        if found.days:
            plural = 1 if found.days == 1 else 2
            message = ngettext("{mites} in {n} day", "{mites} in {n} days", plural)
            return message.format(mites=mites, n=short_number(found.days))
        return mites

    def assess(self, thresholds: Thresholds | None = None) -> Assessment | None:
        """Judge a count against the threshold for its date.

        Args:
            thresholds: The default ones if None.

        Returns:
            The assessment, or None for wings.
        """
        if not isinstance(self.finding, Count):
            return None
        assessment = assess(self.finding, on=self.date, thresholds=thresholds)
        if self.poor_calibration:
            return replace(assessment, verdict="cannot tell", doubt="calibration")
        return assessment

    def check_for_keeping(self) -> None:
        """Refuse what can only be a slip: a date in the future, or more mites than bees."""
        check_past(self.date)
        found = self.finding
        if isinstance(found, Count) and self.kind not in CAMERA_SAMPLES and found.bees is not None:
            if found.bees == 0:
                raise InputError(_("A sample of 0 bees has no rate. Give the number of bees."))
            if found.mites > found.bees:
                message = _("{count} cannot be right. Are the mites and the bees swapped?")
                raise InputError(message.format(count=self.sample_size))


@dataclass(frozen=True)
class Entry:
    """A result in the records.

    Attributes:
        number: Its number, which is never given to another.
        colony: Whose it is.
        result: What was found.
        source: The sheet and the line that it was imported from. Only a whole entry has it.
    """

    number: int
    colony: Colony
    result: Result
    source: tuple[str, int] | None = None


def hand_count(
    sample: Sample,
    mites: int,
    *,
    on: datetime.date,
    bees: int | None = None,
    days: float | None = None,
    note: str = "",
) -> Result:
    """Return a count that was made by hand.

    Args:
        sample: "wash", "sugar shake" or "bottom board".
        mites: How many there were.
        on: The day of the sample.
        bees: The number of bees that were washed or shaken.
        days: The days that the board was in.
        note: Any remark.

    Returns:
        The result, to add to the records.

    Examples:
        >>> hand_count("wash", 9, bees=300, on=datetime.date(2025, 7, 1)).sample_size
        '9 mites on 300 bees'
    """
    if sample in CAMERA_SAMPLES:
        raise InputError(f"{sample!r} is a camera's sample: use camera_result.")
    return Result(on, Count(sample, mites, bees, days), note=note)
