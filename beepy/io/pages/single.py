"""Formats of one picture, which Pillow reads."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pkgutil import resolve_name
from typing import IO, Any

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base

from beepy.io.pages.page import Page, eight_bits, in_strips, white_level

_LIMIT = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_LIMIT.acquire, after_in_parent=_LIMIT.release, after_in_child=_LIMIT.release
    )


@contextmanager
def pages(file: IO[bytes], plugin: str, most_pixels: int) -> Iterator[list[Page]]:
    """Yield the one page.

    Pillow has one pixel limit for the whole program, which a large scan exceeds. Ours stands in for
    it only while the header is read.
    """
    reader = resolve_name(plugin)
    with _LIMIT:
        hosts, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, most_pixels
        try:
            opened = reader(file)
        finally:
            Image.MAX_IMAGE_PIXELS = hosts
    with opened as image:
        tags = _tags(image)
        dpi = image.info.get("dpi")
        if image.format == "JPEG" and not image.info.get("jfif_unit"):  # Pillow takes X for both.
            dpi = tags.get(Base.XResolution), tags.get(Base.YResolution)
        yield [Page(image.size, partial(picture_pixels, image), dpi, tags)]


def _tags(image: Image.Image) -> dict[int, Any]:
    tags = {Base.ImageDescription.value: image.info.get("comment")}
    # Broken EXIF says nothing about the pixels. A PNG's own getexif would decode them all.
    with suppress(Exception):
        exif = Image.Image.getexif(image) if image.format == "PNG" else image.getexif()
        tags |= exif
        tags |= exif.get_ifd(IFD.Exif)
    return tags


def picture_pixels(image: Image.Image, colour: bool) -> np.ndarray:
    """Return a Pillow picture in 8-bit RGB or grey."""
    if not colour:
        image.draft("L", None)  # A JPEG stores its grey apart, so the colour is never decoded.
    image.load()
    if image.mode.startswith(("I", "F")):
        deep = np.asarray(image)
        white = white_level(deep)
        return in_strips(
            image.size, lambda top, end: Image.fromarray(eight_bits(deep[top:end], white)), colour
        )
    return in_strips(image.size, lambda top, end: image.crop((0, top, image.width, end)), colour)
