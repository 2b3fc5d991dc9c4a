"""Whether the junction at landmark 10 exists. On about one wing in a hundred, the vein from 11 ends
in the open, and the networks place the landmark where it would have been."""

import cv2
import numpy as np

from beepy.wings.finding.frame import Frame, View
from beepy.wings.finding.inputs import CLOSE

_AROUND = View(32, 32, CLOSE.size, 16 + 16j)
# From the direction of landmark 11; the vein leaves at about 36.
_DEGREES = np.arange(-180, 180, 6)
_FAN = (_DEGREES >= -12) & (_DEGREES <= 78)
_RAYS = np.exp(1j * np.radians(_DEGREES))[:, None] * np.arange(5, 14)
# Of the darkest vein there. Six missing veins of seven gave under 0.2, whole ones 0.27 or more.
_FAINTEST = 0.23


def lacks_junction(picture: np.ndarray, points: np.ndarray) -> bool:
    """Return whether no vein is seen to leave landmark 10 toward landmark 11."""
    wing = Frame.of(points)
    junction, toward = wing.locate(points[9:11])
    crop = _AROUND.cut(picture, wing.moved(junction, np.exp(1j * np.angle(toward - junction))))
    x, y = np.array([_RAYS.real + _AROUND.origin.real, _RAYS.imag + _AROUND.origin.imag], "f4")
    greys = cv2.remap(crop, x, y, cv2.INTER_LINEAR).mean(axis=1)
    darkness = np.sort(greys)[len(greys) // 2] - greys
    return bool(darkness[_FAN].max() < _FAINTEST * darkness[~_FAN].max())
