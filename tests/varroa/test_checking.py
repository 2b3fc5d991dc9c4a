from dataclasses import replace

import numpy as np
import pytest

from beepy import Label
from beepy.demo import brush_strokes, simulate_capture
from beepy.varroa import assess_captures, calibrate
from tests.varroa.simulated import infested, model

MITE, BOARD = np.array([[0.1, 0.3, 0.6, 0.5], [0.8, 0.8, 0.8, 0.8]])


def dabbed(spectra, unlabelled=()):
    """A row of dabbed mites, a stroke of background, and rows of unlabelled specks."""
    values = np.tile(BOARD, (200, 200, 1))
    labels = np.zeros((200, 200), np.uint8)
    labels[190:192, 20:120] = Label.BACKGROUND
    for index, spectrum in enumerate([*spectra, *unlabelled]):
        row, column = 10 + 20 * (index // 9), 10 + 20 * (index % 9)
        values[row : row + 4, column : column + 4] = spectrum
        labels[row + 1 : row + 3, column + 1 : column + 3] = index < len(spectra)
    return values + np.random.default_rng(0).normal(0, 0.004, values.shape), labels


def test_unlabelled_mites_do_not_count_against_a_model():
    fitted = calibrate(*dabbed([MITE] * 4, [MITE] * 30))
    check = fitted.check
    assert (check.held_out, check.recovered, check.clear, check.borderline) == (4, 4, 34, 0)
    assert (fitted.poor, check.false_per_pixel) == (False, 0)


@pytest.mark.parametrize("method", ["auto", "matched-filter"])
def test_a_picture_full_of_near_mites_fails_the_check(method):
    shares = np.linspace(0.35, 0.95, 40)[:, None]
    fitted = calibrate(*dabbed([MITE] * 4, shares * MITE + (1 - shares) * BOARD), method)
    assert (fitted.score.f1, fitted.poor) == (1, True)
    assert "look nearly like mites" in fitted.warnings[0]
    assert fitted.check.false_per_pixel > 0


def test_a_few_near_mites_among_many_loose_ones_pass_the_check():
    fitted = calibrate(*dabbed([MITE] * 4, [MITE] * 30 + [0.6 * MITE + 0.4 * BOARD] * 5), "lda")
    assert (fitted.check.clear, fitted.check.borderline, fitted.poor) == (34, 5, False)


def test_mites_that_have_nothing_in_common_fail_the_check():
    fitted = calibrate(*dabbed(BOARD - 0.6 * np.eye(4)))
    assert (fitted.score.f1, fitted.poor) == (1, True)
    assert "was not shown" in fitted.warnings[0]


@pytest.mark.parametrize("method", ["auto", "lda"])
@pytest.mark.parametrize(("specks", "poor"), [(1, False), (5, True)])
def test_finds_that_hang_on_one_dab_fail_the_check(method, specks, poor):
    shares = np.array([1, 1, 0.5, 0.5, *[0.36 if method == "lda" else 0.39] * specks])[:, None]
    mixed = shares * MITE + (1 - shares) * BOARD
    fitted = calibrate(*dabbed(mixed[:4], mixed[4:]), method)
    assert (fitted.check.forgets, fitted.check.wavers, fitted.poor) == (False, False, poor)
    assert any("which mites are labelled" in line for line in fitted.warnings) == poor


def test_brightness_gets_a_try_where_the_unlabelled_things_waver():
    values, labels = dabbed([8 * BOARD] * 4, np.linspace(1.5, 3, 12)[:, None] * BOARD)
    assert calibrate(values, labels).detect(values).margin == (4, 0, 0)


def faint(*shares):
    """What a sound model finds among specks that are such shares of a mite's score."""
    fitted = calibrate(*dabbed([MITE] * 4))
    mixed = np.linspace(0, 1, 41)[:, None] * (MITE - BOARD) + BOARD
    ramp = fitted.scores(dabbed(mixed)[0])[11:100:20, 11:180:20].ravel()[:41]
    return fitted.detect(dabbed([mixed[abs(ramp - share).argmin()] for share in shares])[0])


@pytest.mark.parametrize(
    ("shares", "margin", "narrow"),
    [
        ([1] + [0.36] * 2, (1, 0, 2), True),
        ([1, 0.36], (1, 0, 1), False),
        ([0.36], (0, 0, 1), False),
        ([1] * 2 + [0.36] * 2, (2, 0, 2), True),
        ([1] * 14 + [0.36] * 7, (14, 0, 7), False),
        ([1] * 14 + [0.36] * 8, (14, 0, 8), True),
        ([1] * 2 + [0.47] * 4, (2, 4, 0), True),
        ([1] * 2 + [0.47] * 3, (2, 3, 0), False),
        ([1] * 2 + [0.47, 0.47, 0.36, 0.36], (2, 2, 2), True),
        ([0.6] * 5 + [0.28] * 5, (5, 0, 0), False),
    ],
)
def test_a_capture_with_mostly_borderline_things_gives_no_verdict(shares, margin, narrow):
    found = faint(*shares)
    assert (found.margin, found.poor_calibration) == (margin, narrow)
    assert (assess_captures(found, days=0.01).doubt == "calibration") == narrow
    assert any("unsure" in line for line in found.warnings) == narrow


@pytest.mark.parametrize(("tint", "near_misses", "unknown"), [(0.13, 3, 0), (0.14, 0, 3)])
def test_things_refused_only_for_their_tint_are_near_misses_unless_unknown(
    tint, near_misses, unknown
):
    fitted = calibrate(*dabbed([MITE] * 4))
    values = dabbed([BOARD + 1.1 * (MITE - BOARD) + tint * np.array([1, -1, -1, 1])] * 3)[0]
    found = fitted.detect(values)
    assert fitted.scores(values).max() < 0.75 * fitted.threshold
    assert (found.margin, len(found.unknown)) == ((0, 0, near_misses), unknown)


def test_pooled_captures_are_judged_on_all_their_things():
    unsure, sure = faint(*[0.36] * 3), faint(*[1] * 9)
    few, more = faint(0.36), faint(1, 0.36)
    assert (few.poor_calibration, more.poor_calibration) == (False, False)
    assert assess_captures([unsure, sure], days=0.1).verdict == "over"
    assert assess_captures([few, more], days=0.1).doubt == "calibration"
    poor = calibrate(*dabbed(BOARD - 0.6 * np.eye(4)))
    assert poor.detect(dabbed(BOARD - 0.6 * np.eye(4))[0]).margin == (0, 0, 0)


def test_the_models_false_alarms_enter_the_verdict():
    alarming = replace(
        model(), check=replace(model().check, false_per_bee=0.1, false_per_pixel=1e-4)
    )
    sound, doubted = (each.detect(infested().cube) for each in (model(), alarming))
    assert doubted.count().false_mites == pytest.approx(0.4)
    for sample in ({}, {"days": 0.1}):
        verdicts = [assess_captures(each, **sample).verdict for each in (sound, doubted)]
        assert verdicts == ["over", "cannot tell"]


def test_strokes_on_the_papers_capture_do_not_condemn_its_clean_bees(real_data):
    folder = real_data / "cubes" / "paper-capture"
    fitted = calibrate(folder / "capture.hdr", folder / "capture-strokes.png")
    clean = fitted.detect(folder / "clean-bees.hdr")
    assert (fitted.poor, clean.bee_count) == (True, 5)
    assert fitted.check.false_per_bee > clean.mites_on_bees / 5


def test_a_model_that_covers_the_bees_in_finds_is_poor(real_data):
    folder = real_data / "cubes" / "paper-capture"
    fitted = calibrate(folder / "capture.hdr", folder / "capture-strokes.png", "kmeans")
    clean = fitted.detect(folder / "clean-bees.hdr")
    assert clean.mites_on_bees > clean.bee_count
    assert (fitted.poor, assess_captures(clean, sample="bees").verdict) == (True, "cannot tell")


def test_bees_that_truly_carry_many_mites_make_a_sound_calibration():
    capture = simulate_capture(
        scene="calibration", size=192, bees=4, mites_on_bees=10, loose_mites=3
    )
    fitted = calibrate(capture.cube, brush_strokes(capture.labels, 60))
    assert (fitted.poor, fitted.check.false_per_bee) == (False, 0)


def test_what_is_borderline_follows_a_threshold_of_ones_own():
    fitted = calibrate(*dabbed([MITE] * 4))
    values = dabbed([(MITE + BOARD) / 2] * 5)[0]
    score = float(fitted.scores(values).max())
    margins = [fitted.with_threshold(f * score).detect(values).margin for f in (0.95, 1.1, 9)]
    assert margins == [(0, 5, 0), (0, 0, 5), (0, 0, 0)]
