import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression

import beepy
from beepy import InputError, Label
from beepy.varroa.estimators import CovprocSelector, R2Selector
from beepy.varroa.selectors.covproc import covproc_rounds
from beepy.varroa.selectors.products import CrossProducts
from tests.varroa import literal_selectors as literal
from tests.varroa.simulated import calibration


def smooth_spectra(seed, pixels=150, bands=14):
    """Correlated bands of unequal size far from zero, as in a cube."""
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(pixels, bands)).cumsum(axis=1) + 30) * rng.uniform(0.5, 2, bands)
    y = X @ rng.normal(size=bands) + rng.normal(0, 3, pixels)
    return X.astype(np.float32).astype(float), y


def mites_and_bees(cube, labels):
    places = tuple(axis[::3] for axis in np.nonzero((labels == Label.MITE) | (labels == Label.BEE)))
    return cube.spectra(*places).astype(float), (labels[places] == Label.MITE) * 1.0


@pytest.mark.parametrize("pixels", [2, 150, 6001])
@pytest.mark.parametrize("step", [1, -1, 2])
@pytest.mark.parametrize("order", "CF")
def test_the_products_pair_each_pixel_with_its_target_in_any_layout(pixels, step, order):
    X, y = smooth_spectra(0, pixels * abs(step))
    X, y = np.asarray(X, order=order)[::step], y[::step]
    expected = (X - X.mean(axis=0)).T @ (y - y.mean())
    np.testing.assert_allclose(CrossProducts.of(X, y).xy, expected, atol=1e-5 * abs(expected).max())


def assert_r2_agrees(X, y, count, latent_variables, scale=True):
    prepared = literal.standardised(X, y) if scale else (X - X.mean(axis=0), y - y.mean())
    bands, curve = literal.forward_r2(*prepared, count, latent_variables or count)
    ours = R2Selector(count, start=3, latent_variables=latent_variables, scale=scale).fit(X, y)
    assert ours.bands_.tolist() == bands
    np.testing.assert_allclose(ours.r2_[3:], curve, atol=2e-4)


def assert_covproc_agrees(X, y, criterion):
    expected = literal.covproc(*literal.standardised(X, y), 4, criterion)
    rounds = covproc_rounds(CrossProducts.of(X, y).scaled(), 4, criterion=criterion)
    for ours, (bands, alpha) in zip(rounds, expected, strict=True):
        # Single precision may swap two bands of nearly equal weight within a round.
        assert (ours.numbers[0], sorted(ours.numbers)) == (bands[0], sorted(bands))
        share = np.divide(ours.curve, max(ours.curve))
        np.testing.assert_allclose(share, np.divide(alpha, max(alpha)), atol=0.01)


def test_the_oracles_simpls_is_scikit_learns_pls():
    X, y = literal.standardised(*smooth_spectra(0))
    expected = PLSRegression(4, scale=False).fit(X, y).coef_[0]
    np.testing.assert_allclose(literal.simpls(X, y, 4), expected)


@given(st.integers(0, 10**6), st.sampled_from([1, 2, 3, 5, None]), st.booleans())
def test_r2_is_algorithm_1(seed, latent_variables, scale):
    assert_r2_agrees(*smooth_spectra(seed), 7, latent_variables, scale)


@given(st.integers(0, 10**6), st.sampled_from(["explained", "printed"]))
def test_covproc_is_algorithm_2(seed, criterion):
    assert_covproc_agrees(*smooth_spectra(seed), criterion)


@given(st.integers(0, 10**6), st.sampled_from(["explained", "printed"]))
def test_late_rounds_are_deflated_by_all_before(seed, criterion):
    X, y = literal.standardised(*smooth_spectra(seed, bands=30))
    expected = literal.covproc(X, y, 12, criterion)
    rounds = covproc_rounds(CrossProducts(X.T @ X, X.T @ y, y @ y), 12, criterion=criterion)
    for ours, (bands, alpha) in zip(rounds, expected, strict=True):
        assert list(ours.numbers) == bands
        np.testing.assert_allclose(ours.curve, alpha, rtol=1e-6)


@pytest.mark.parametrize("source", ["simulated", "hysu-red-metal"])
def test_both_agree_with_the_papers_algorithms_on_whole_spectra(source, request):
    cube, labels = calibration().cube, calibration().labels
    if source != "simulated":
        scene = request.getfixturevalue("real_data") / "cubes" / "scenes" / source
        cube = beepy.read_cube(scene / "calibration.hdr")
        labels = beepy.read_labels(scene / "calibration-labels.png")
    X, y = mites_and_bees(cube, labels)
    assert_r2_agrees(X, y, 12, 3)
    assert_r2_agrees(X, y, 7, None)
    assert_covproc_agrees(X, y, "explained")
    assert_covproc_agrees(X, y, "printed")


def test_an_order_strings_whole_rounds_together():
    X, y = smooth_spectra(3)
    rounds = [bands for bands, _ in literal.covproc(*literal.standardised(X, y), 3)]
    expected = list(dict.fromkeys(rounds[2] + rounds[1]))[:4]
    assert CovprocSelector(order=(3, 2)).fit(X, y).bands_.tolist() == expected


@pytest.mark.parametrize("selector", [R2Selector, CovprocSelector])
def test_constant_repeated_and_excluded_columns_are_passed_over(selector):
    X, _ = smooth_spectra(1, bands=8)
    y = X[:, 2] - X[:, 6] + X[:, 0]
    X = np.column_stack([X, X[:, 2], np.full(len(X), 7.0)])
    bands = set(selector(4, exclude=[0]).fit(X, y).bands_.tolist())
    assert (len(bands), len(bands & {2, 8}) < 2, bands & {0, 9}) == (4, True, set())


@given(st.integers(0, 10**6), st.sampled_from([R2Selector, CovprocSelector]), st.integers(1, 5))
def test_spacing_holds_and_r2_is_that_of_least_squares(seed, selector, spacing):
    X, y = smooth_spectra(seed)
    fitted = selector(3, spacing=10 * spacing, wavelengths=10 * np.arange(14)).fit(X, y)
    assert (np.diff(np.sort(fitted.bands_)) >= spacing).all()
    residual = np.linalg.lstsq(np.column_stack([fitted.transform(X), np.ones(len(X))]), y)[1][0]
    assert fitted.r2_[-1] == pytest.approx(1 - residual / len(y) / y.var(), abs=1e-4)


@pytest.mark.parametrize(
    ("selector", "cause"),
    [
        (R2Selector(0), "count is 0"),
        (R2Selector(latent_variables=0), "latent_variables"),
        (R2Selector(spacing=-1), "spacing is -1"),
        (R2Selector(wavelengths=[400]), "1 wavelengths for 14"),
        (CovprocSelector(rounds=2, order=[3]), "rounds from 1 to 2"),
        (CovprocSelector(rounds=10**9), "choose from 1 to 1000"),
        (CovprocSelector(criterion="best"), "Unknown criterion"),
    ],
)
def test_bad_settings_are_named(selector, cause):
    with pytest.raises(InputError, match=cause):
        selector.fit(*smooth_spectra(0))


def smoothed_spectra(seed, pixels, width):
    """So smooth that a few bands determine the others to within single precision."""
    y = (np.arange(pixels) % 3 == 0) * 1.0
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(pixels, 204)) + np.outer(y, rng.normal(size=204)) / 2
    X = gaussian_filter1d(noise, width, axis=1)
    return X + 1e-5 * rng.normal(size=X.shape), y


@pytest.mark.parametrize("width", [10, 30, 100])
@pytest.mark.parametrize("pixels", [60, 500, 2500])
@pytest.mark.parametrize(
    "selector", [R2Selector(12), CovprocSelector(12), CovprocSelector(12, order=[2, 1])]
)
def test_r2_of_smoothed_spectra_is_that_of_least_squares(selector, pixels, width):
    X, y = smoothed_spectra(333, pixels, width)
    X[:, 100] = 0.1
    bands = selector.fit(X, y).bands_
    assert 100 not in bands
    firsts = [X[:, bands[: count + 1]] for count in range(len(bands))]
    expected = [LinearRegression(tol=0).fit(first, y).score(first, y) for first in firsts]
    np.testing.assert_allclose(selector.r2_, expected, atol=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_covproc_on_smoothed_spectra_is_algorithm_2(seed):
    X, y = smoothed_spectra(seed, 500, 60)
    expected = literal.covproc(*literal.standardised(X, y), 10)
    rounds = covproc_rounds(CrossProducts.of(X, y).scaled(), 10)
    assert [sorted(ours.numbers) for ours in rounds] == [sorted(bands) for bands, _ in expected]


@pytest.mark.parametrize("selector", [R2Selector, CovprocSelector])
def test_nothing_explains_a_constant_target(selector):
    X, y = smooth_spectra(0, pixels=60)
    assert not selector().fit(X, np.full_like(y, 0.1)).r2_.any()


def test_a_missing_label_is_no_rival():
    X, _ = smooth_spectra(0, pixels=60)
    with pytest.raises(InputError, match="unlabelled"):
        R2Selector().fit(X, np.array([None, "mite", "bee"] * 20))
