"""How another camera would have seen a square in which the board is 1."""

import cv2
import numpy as np
from numpy.random import Generator

from beepy.varroa.boards.finding.views import WHITE, light_on

# Boards are also yellow, wooden, blue, green or bare metal.
_PAINTS = np.array([(1, 0.85, 0.15), (1, 0.75, 0.45), (0.2, 0.5, 1), (0.4, 1, 0.5), (1, 1, 1)])
_WAX = np.array([0.95, 0.85, 0.6])


def log_uniform(rng: Generator, low: float, high: float) -> float:
    """Draw a number of which each doubling is equally likely."""
    return float(low * (high / low) ** rng.random())


def hidden_share(pixels: np.ndarray, depth: float) -> np.ndarray:
    """Return how much of the board is hidden, if what is darker by ``depth`` hides it all."""
    return ((1 - pixels.min(axis=2, keepdims=True)) / depth).clip(0, 1)


def photograph(rng: Generator, pixels: np.ndarray, length: float, side: int) -> np.ndarray:
    """Return a scene on another board, in other light, through another lens and JPEG."""
    paint = np.ones(3, np.float32)
    grey = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    vivid = log_uniform(rng, 0.55, 1.5)
    pixels = cv2.addWeighted(pixels, vivid, grey, 1 - vivid, 0)
    if rng.random() < 0.5:
        hue, strength, shade = rng.choice(_PAINTS), rng.random(), rng.uniform(0.55, 1)
        paint = (shade * hue**strength * np.exp(rng.normal(0, 0.05, 3))).astype(np.float32)
        pixels = pixels - (1 - hidden_share(pixels, rng.uniform(0.45, 0.9))) * (1 - paint)
    if rng.random() < 0.12:
        pixels = _under_film(rng, pixels, length)
    if rng.random() < 0.25:
        pixels = _smeared(rng, pixels, length)
    elif (blur := rng.uniform(-0.3, 0.7 + 0.03 * length)) > 0.3:
        pixels = cv2.GaussianBlur(pixels, (0, 0), blur)
    if rng.random() < 0.35:  # Phones sharpen.
        amount = rng.uniform(0.3, 1.3)
        soft = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.8, 2))
        pixels = cv2.addWeighted(pixels, 1 + amount, soft, -amount, 0)
    noise = rng.standard_normal((*pixels.shape[:2], 1), np.float32) * rng.uniform(0, 0.02)
    exposed = np.clip((pixels + noise) * WHITE, 0, 255).astype(np.uint8)
    exposed = cv2.LUT(exposed, _tones(rng, paint))
    if rng.random() < 0.6:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 96))]
        jpeg = cv2.imencode(".jpg", exposed[..., ::-1], quality)[1]
        exposed = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB))
    return cv2.resize(exposed, (side, side))


def _tones(rng: Generator, paint: np.ndarray) -> np.ndarray:
    """Return 256 tones for each channel: a camera's curve, and then the levelling."""
    tone = np.vstack([paint, np.arange(256)[:, None].repeat(3, 1) / WHITE])
    # A phone takes a part of the board's colour for that of the light.
    tone = (tone / paint ** rng.uniform(0, 0.4)) ** log_uniform(rng, 0.7, 1.4)
    gain = np.exp(rng.normal(0, 0.07, 3) + rng.uniform(-0.2, 0.6))
    tone = tone * gain / (1 + (gain - 1) * np.minimum(tone, 1))
    haze = max(0, rng.uniform(-0.15, 0.22))
    tone = haze + (1 - haze) * tone
    # Crumbs that are lighter than the board pass for it.
    light = light_on(np.maximum(tone[0], rng.uniform(0, 1) * _WAX))
    tone = tone[1:] / light * np.exp(rng.normal(0, 0.07) + rng.normal(0, 0.025, 3))
    return np.clip(tone * WHITE, 0, 255).astype(np.uint8)[:, None]


def _under_film(rng: Generator, pixels: np.ndarray, length: float) -> np.ndarray:
    """Add the bright and dark creases of a plastic film."""
    side = len(pixels)
    cells = (2 + side / length * rng.uniform(0.1, (0.4, 1.2))).astype(int)
    coarse = rng.standard_normal(rng.permutation(cells), np.float32)
    folds = cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)[..., None]
    glare, shade = (
        np.exp(-(((folds - rng.normal()) / rng.uniform(0.05, 0.4)) ** 2)) * rng.uniform(0, most)
        for most in (0.6, 0.3)
    )
    return (pixels + glare * (1.15 - pixels)) * (1 - shade)


def _smeared(rng: Generator, pixels: np.ndarray, length: float) -> np.ndarray:
    """Blur in one direction, as a moving hand does, or a scanner, which also parts the colours."""
    turn, reach = rng.uniform(0, np.pi), length * rng.uniform(0.05, 0.2)
    y, x = np.mgrid[-5:6, -5:6]
    along, across = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
    fringe, planes = length * max(0, rng.uniform(-0.04, 0.04)), []
    for shift, plane in zip((-fringe, 0, fringe), cv2.split(pixels), strict=True):
        kernel = np.exp(-(((along - shift) / (reach + 0.3)) ** 2) - (across / 0.6) ** 2)
        planes.append(cv2.filter2D(plane, -1, kernel / kernel.sum()))
    return cv2.merge(planes)
