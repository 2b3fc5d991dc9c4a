"""All that the selectors need to know of the labelled pixels."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from beepy.errors import InputError
from beepy.varroa.passes import sums_with_targets


@dataclass(frozen=True, eq=False)
class CrossProducts:
    """X'X, X'y and y'y of centred (pixels, bands) spectra X and their centred target y."""

    xx: np.ndarray
    xy: np.ndarray
    yy: float

    @classmethod
    def of(cls, spectra: np.ndarray, target: np.ndarray) -> Self:
        """Sum over (pixels, bands) finite spectra, in single precision, and (pixels,) targets.

        >>> CrossProducts.of(np.array([[1.0, 5], [3, 5]]), np.array([0, 1])).xy.tolist()
        [1.0, 0.0]
        """
        centred = target.astype(float)
        centred -= centred.mean()
        pixels, _, xx, xy = sums_with_targets(spectra, centred)
        if pixels < len(spectra):
            raise InputError("Some spectra hold NaN or infinity. Leave those pixels out.")
        xy[xx.diagonal() <= 0] = 0
        return cls(xx, xy, float(np.einsum("i,i", centred, centred)))

    @property
    def varying(self) -> np.ndarray:
        """One flag for each band: False if it is constant."""
        return self.xx.diagonal() > 0

    @property
    def correlations(self) -> np.ndarray:
        """Each band's correlation with y; 0 if either is constant."""
        spread = np.sqrt(self.xx.diagonal().clip(0) * self.yy)
        return self.xy / np.where(spread > 0, spread, np.inf)

    def scaled(self) -> Self:
        """Return the products of X with every band scaled to the same variance."""
        scale = np.where(self.varying, self.xx.diagonal(), np.inf) ** -0.5
        xx = scale[:, np.newaxis] * scale
        xx *= self.xx
        return type(self)(xx, self.xy * scale, self.yy)

    def of_bands(self, bands: list[int]) -> Self:
        """Return the products of just these bands, in this order."""
        return type(self)(self.xx.take(bands, 0).take(bands, 1), self.xy[bands], self.yy)
