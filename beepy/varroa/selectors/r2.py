"""Forward selection by the R2 of a SIMPLS model: Algorithm 1 of the Varroa paper."""

import numpy as np

from beepy.errors import InputError
from beepy.varroa.selectors import Choice
from beepy.varroa.selectors.products import CrossProducts

_ROUNDING = 1e-13  # Less variance than this along a mix of scaled bands is no signal.
_EXHAUSTED = 3e-20  # Of the squared weights of the first latent variable.


def forward_r2(
    products: CrossProducts,
    count: int,
    *,
    latent_variables: int | None = None,
    start: int = 1,
    clashes: np.ndarray | None = None,
) -> Choice:
    """Return up to ``count`` bands in their order of choice, and R2 after each.

    Args:
        products: X'X, X'y and y'y.
        count: Fewer are returned if no band is left.
        latent_variables: Of each PLS model; None for one a band, which is least squares.
        start: So many bands are first taken by their correlation with y. The paper takes three.
        clashes: (bands, bands), True for two bands that may not both be chosen.
    """
    if start < 0 or (latent_variables is not None and latent_variables < 1):
        raise InputError("start cannot be negative, and latent_variables must be at least 1.")
    products = products.resolved()
    free, scaled = products.varying.copy(), products.scaled()
    strength = np.abs(scaled.xy)
    chosen: list[int] = []
    curve = []
    while len(chosen) < count and free.any():
        candidates = free.nonzero()[0]
        if len(chosen) < start:
            candidates = candidates[[strength[candidates].argmax()]]
        if latent_variables is None or latent_variables > len(chosen):
            explained = _least_squares(scaled, chosen)[candidates]
        else:
            explained = _simpls(products, chosen, candidates, latent_variables)
        place = explained.argmax()
        chosen.append(best := int(candidates[place]))
        curve.append(float(explained[place]) / (products.yy or 1))
        free[best] = False
        if clashes is not None:
            free &= ~clashes[best]
    return Choice(chosen, curve)


def r2_after_each(products: CrossProducts, bands: list[int]) -> list[float]:
    """Return the least-squares R2 of the first band, the first two, and so on."""
    scaled = products.of_bands(bands).resolved().scaled()
    return [
        float(_least_squares(scaled, list(range(place)))[place] / (products.yy or 1))
        for place in range(len(bands))
    ]


def _least_squares(products: CrossProducts, chosen: list[int]) -> np.ndarray:
    """Return TSS - RSS with each scaled band added, from its part that the chosen ones miss."""
    left, xy, explained = products.xx.diagonal(), products.xy, 0.0
    floor = _ROUNDING
    if chosen:
        # Not a Cholesky factor grown band by band: on smooth spectra it would pivot on rounding.
        rows = products.xx.take(chosen, 0)
        squares, directions = np.linalg.eigh(rows.take(chosen, 1))
        unreal = squares.searchsorted(_ROUNDING)
        basis = directions[:, unreal:] / np.sqrt(squares[unreal:])
        shared, fitted = rows.T @ basis, xy.take(chosen) @ basis
        left, xy = left - np.vecdot(shared, shared), xy - shared @ fitted
        explained = fitted @ fitted
        # The rounding in what is left of a band grows with its weights on the chosen ones.
        floor = _ROUNDING * (1 + shared**2 @ (1 / squares[unreal:]))
    return explained + xy * xy / np.where(left > floor, left, np.inf)


def _simpls(
    products: CrossProducts, chosen: list[int], candidates: np.ndarray, latent_variables: int
) -> np.ndarray:
    """Return TSS - RSS with each candidate, all models at once (de Jong 1993, one response).

    The scores t = Xr are orthonormal, so each explains (y't)^2.
    """
    sets = np.column_stack([np.tile(chosen, (len(candidates), 1)), candidates])
    xx, xy = products.xx[sets[:, :, None], sets[:, None, :]], products.xy[sets]
    weights, explained = xy.copy(), np.zeros(len(sets))
    floor = _EXHAUSTED * np.vecdot(xy, xy)
    basis: list[np.ndarray] = []
    for _ in range(latent_variables):
        loadings = np.vecdot(xx, weights[:, None, :])
        tt = np.vecdot(weights, loadings)
        live = (np.vecdot(weights, weights) > floor) & (tt > 0)
        explained += np.vecdot(weights, xy) ** 2 / np.where(live, tt, np.inf)
        for earlier in basis:
            loadings -= earlier * np.vecdot(earlier, loadings)[:, None]
        length = np.linalg.norm(loadings, axis=1)
        basis.append(loadings / np.where(live & (length > 0), length, np.inf)[:, None])
        for direction in basis:
            weights -= direction * np.vecdot(direction, weights)[:, None]
    return explained
