"""Pictures as scanners, microscopes and phones save them, as upright 8-bit arrays."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from beepy.errors import InputError
from beepy.io.folders import PHOTO_SUFFIXES
from beepy.io.pages import single
from beepy.io.pages.page import Page
from beepy.language import _

PICTURE_SUFFIXES = (*PHOTO_SUFFIXES, ".tif", ".tiff", ".btf", ".pdf")
"""The endings by which pictures are known in a folder. Their content decides how they are read."""

MOST_PIXELS = 700_000_000
"""The most pixels of one page. An A4 scan at 2400 dpi has 557 million."""

MOST_PAGES = 500

# Both by how a file starts.
_PAGED = {rb"II|MM": "beepy.io.pages.tiff:pages", rb"%PDF": "beepy.io.pages.pdf:pages"}
_PLUGINS = {
    rb"\xff\xd8": "PIL.JpegImagePlugin:JpegImageFile",
    rb"\x89PNG": "PIL.PngImagePlugin:PngImageFile",
    rb"BM": "PIL.BmpImagePlugin:BmpImageFile",
    rb"P[1-6]\s": "PIL.PpmImagePlugin:PpmImageFile",
    rb"RIFF....WEBP": "PIL.WebPImagePlugin:WebPImageFile",
    rb"....ftyp(....)*avi[fs]": "PIL.AvifImagePlugin:AvifImageFile",
    rb"....ftyp": "pi_heif:HeifImageFile",
}
# EXIF orientation: whether to swap the axes, and then OpenCV's code for the flip.
_ORIENTATIONS = {
    **{2: (False, 1), 3: (False, -1), 4: (False, 0)},
    **{5: (True, None), 6: (True, 1), 7: (True, -1), 8: (True, 0)},
}
# A scanner's two resolutions differ by such a factor. Any other is a slip in the tags.
_STRETCHES = (1.1, 8)


class NoScanError(InputError):
    """A PDF that is a document, not a scan."""


@dataclass(frozen=True)
class PictureTags:
    """What a picture says of itself.

    Attributes:
        taken: The day on which it was taken, or None.
        dpi: Its pixels per inch, which is often wrong; None if unknown or if a camera took it.
        description: Its description or comment, or "".
    """

    taken: date | None
    dpi: float | None
    description: str


def read_pages(path: str | os.PathLike[str], *, colour: bool = False) -> Iterator[np.ndarray]:
    """Yield each page of a picture file, one at a time. Only a TIFF or PDF has several.

    A page is (rows, columns) of 8-bit grey, or (rows, columns, 3) of RGB if ``colour`` is set. It
    is turned as its EXIF tag says, stretched if its dpi differs along its axes, and white where it
    is transparent. A page may have 700 million pixels, and a file 500 pages.

    Args:
        path: A JPEG, PNG, TIFF, BMP, WebP, HEIC or AVIF file, or a scanner's PDF.
        colour: True for RGB in place of grey.

    Yields:
        The pages, without previews.

    Raises:
        InputError: The file is no picture, is damaged, or has too many pixels or pages.

    Examples:
        >>> Image.new("RGB", (30, 20), "white").save("slide.png")
        >>> [page.shape for page in read_pages("slide.png")]
        [(20, 30)]
    """
    with _opened(path) as pages:
        count = len(pages)
    for page in range(count):
        yield read_picture(path, page=page, colour=colour)


def read_picture(
    path: str | os.PathLike[str], *, page: int = 0, colour: bool = False
) -> np.ndarray:
    """Return one page of a picture file, counted from 0, as :func:`read_pages` yields it.

    Args:
        path: A picture file.
        page: The page's number.
        colour: True for RGB in place of grey.

    Returns:
        uint8 of (rows, columns) or (rows, columns, 3).

    Raises:
        InputError: The file cannot be read, or has no such page.
    """
    with _opened(path, page) as pages:
        chosen = pages[page]
        size = _square_pixelled(chosen)
        if size[0] * size[1] > MOST_PIXELS:
            raise _too_large(path)
        pixels = chosen.decode(colour)
    swap, flip = _ORIENTATIONS.get(chosen.tags.get(Base.Orientation, 1), (False, None))
    if size == chosen.size and not swap and flip is None:
        return pixels
    import cv2

    if size != chosen.size:
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC)
    pixels = cv2.transpose(pixels) if swap else pixels
    return pixels if flip is None else cv2.flip(pixels, flip, pixels)


def picture_tags(path: str | os.PathLike[str], page: int = 0) -> PictureTags:
    """Return what a page's tags say, without decoding it. Broken tags say nothing.

    Args:
        path: A picture file.
        page: The page's number, from 0.

    Returns:
        The day, the dpi of the pixels that `read_picture` gives, and the description.
    """
    with _opened(path, page) as pages:
        chosen = pages[page]
    tags, taken = chosen.tags, None
    with suppress(ValueError):
        taken = date.fromisoformat(str(tags.get(Base.DateTimeOriginal))[:10].replace(":", "-"))
    dpi = None if tags.get(Base.FocalLength) else _dpi(chosen)
    text = tags.get(Base.ImageDescription) or ""
    text = text.decode(errors="replace") if isinstance(text, bytes) else str(text)
    return PictureTags(taken, max(dpi) if dpi else None, text)


def checked_picture(picture: np.ndarray) -> np.ndarray:
    """Return an array that a caller gave, refusing one that is not 8-bit grey or RGB."""
    grey_or_rgb = picture.ndim >= 2 and picture.shape[2:] in ((), (3,))
    if picture.dtype != np.uint8 or not grey_or_rgb or not picture.size:
        raise InputError(
            f"The picture is an array of {picture.dtype} with shape {picture.shape}. "
            "Give uint8 of (rows, columns) or (rows, columns, 3), or the picture's file."
        )
    return picture


@contextmanager
def _opened(path: str | os.PathLike[str], page: int = 0) -> Iterator[list[Page]]:
    """Open a picture, and turn whatever goes wrong while it is read into a plain message."""
    try:
        with Path(path).open("rb") as file:
            start = partial(re.match, string=file.read(32), flags=re.DOTALL)
            file.seek(0)
            if paged := next(filter(start, _PAGED), None):
                reader = resolve_name(_PAGED[paged])
            elif plugin := next(filter(start, _PLUGINS), None):
                reader = partial(single.pages, plugin=_PLUGINS[plugin], most_pixels=MOST_PIXELS)
            else:
                message = _("{path}: not a picture. Save it as JPEG, PNG, TIFF or HEIC.")
                raise InputError(message.format(path=path))
            with reader(file) as pages:
                _check_pages(path, len(pages), page)
                yield pages
    except (InputError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise _too_large(path) from error
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        message = _("{path}: cannot be opened ({cause}). Check the path.")
        raise InputError(message.format(path=path, cause=error.strerror)) from error
    except Exception as error:  # Decoders have no common type of error.
        message = _("{path}: the picture is damaged ({cause}). Copy or scan it again.")
        raise InputError(message.format(path=path, cause=error)) from error


def _check_pages(path: str | os.PathLike[str], count: int, page: int) -> None:
    if not count:
        message = _("{path}: no page of it is a scan. Give the picture itself.")
        raise NoScanError(message.format(path=path))
    if count > MOST_PAGES:
        message = _("{path}: has more than {limit} pages. Split it into several files.")
        raise InputError(message.format(path=path, limit=MOST_PAGES))
    if not 0 <= page < count:
        raise InputError(f"{path}: has no page {page + 1}. Choose one from 1 to {count}.")


def _too_large(path: str | os.PathLike[str]) -> InputError:
    message = _(
        "{path}: has more than {limit} million pixels. Scan a smaller area, or less finely."
    )
    return InputError(message.format(path=path, limit=MOST_PIXELS // 10**6))


def _dpi(page: Page) -> tuple[float, float] | None:
    with suppress(TypeError, ValueError, ZeroDivisionError):
        across, down = map(float, page.dpi)
        if across > 1 and down > 1:
            return across, down
    return None


def _square_pixelled(page: Page) -> tuple[int, int]:
    """Return the size at which a scan with unequal dpi along its axes has its true shape."""
    across, down = dpi = _dpi(page) or (1, 1)
    if not _STRETCHES[0] < max(dpi) / min(dpi) <= _STRETCHES[1]:
        return page.size
    return round(page.size[0] * max(dpi) / across), round(page.size[1] * max(dpi) / down)
