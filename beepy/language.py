"""The reader's language: our messages through gettext, numbers and dates through Babel.

The language belongs to the running context, so each visitor and each report has its own.
"""

import gettext
import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from functools import cache
from pathlib import Path

from beepy.errors import InputError

LANGUAGES = {"en": "English", "fr": "Français", "de": "Deutsch", "it": "Italiano", "es": "Español"}
CATALOGUES = Path(__file__).with_name("translations")

_current = ContextVar("language", default="en")
current_language = _current.get


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Word everything within the block in one of ``LANGUAGES``."""
    if language not in LANGUAGES:
        raise InputError(f"Unknown language {language!r}. Choose from {', '.join(LANGUAGES)}.")
    token = _current.set(language)
    try:
        yield
    finally:
        _current.reset(token)


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    """Compile the ``.po`` file on first use, so that correcting one needs no build step."""
    if language == "en":
        return gettext.NullTranslations()
    from babel.messages import mofile, pofile

    compiled = io.BytesIO()
    with (CATALOGUES / f"{language}.po").open("rb") as file:
        mofile.write_mo(compiled, pofile.read_po(file))
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))


def _(message: str) -> str:
    """Return a message in the reader's language."""
    return _catalogue(current_language()).gettext(message) if message else message


def ngettext(one: str, many: str, count: int) -> str:
    """Return the form of a message that suits a count, in the reader's language."""
    return _catalogue(current_language()).ngettext(one, many, count)


def N_(message: str) -> str:  # noqa: N802
    """Mark a constant for translation; it goes through ``_`` when it is shown."""
    return message


def number(value: float, digits: int = 0) -> str:
    """Return a number with so many decimals, as the reader writes it."""
    english = f"{value:,.{digits}f}"
    if current_language() == "en":
        return english
    from babel.numbers import get_decimal_symbol, get_group_symbol

    symbols = (symbol(current_language()) for symbol in (get_group_symbol, get_decimal_symbol))
    return english.translate(dict(zip(b",.", symbols, strict=True)))


def counted(number: float, noun: str) -> str:
    """Return a number with its noun, as in "1 mite" and "2 colonies".

    Args:
        number: How many.
        noun: The singular, in English.

    Returns:
        The two together.
    """
    plural = f"{noun[:-1]}ies" if noun == "colony" else f"{noun}s"
    return f"{number:,.7g} {noun if number == 1 else plural}"


def percent(share: float) -> str:
    """Return a share from 0 to 1 in whole percent, as the reader writes it."""
    if current_language() == "en":
        return f"{share:.0%}"
    from babel.numbers import format_percent

    return format_percent(share, locale=current_language())


def day(when: date) -> str:
    """Return a date with its month's name, which no reader can take for another day."""
    if current_language() == "en":
        return f"{when.day} {when:%B %Y}"
    from babel.dates import format_date

    return format_date(when, "long", locale=current_language())


def month(number: int) -> str:
    """Return the short name of a month, from 1 for January."""
    from babel.dates import get_month_names

    return get_month_names("abbreviated", locale=current_language())[number]
