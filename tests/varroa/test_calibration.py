from dataclasses import replace

import numpy as np
import pytest

import beepy
from beepy import Cube, InputError, Label
from beepy.demo import brush_strokes, simulate_capture
from beepy.varroa import assess_captures, calibrate
from tests.varroa.simulated import calibration, counts, infested, lit, model

FOUR = "b35,b75,b120,b170"


def test_the_same_input_gives_the_same_file_and_reports_progress():
    steps = []
    again = calibrate(calibration().cube, calibration().labels, progress=lambda *s: steps.append(s))
    assert again.digest() == model().digest()
    assert [done for done, _ in steps] == sorted(done for done, _ in steps)
    assert (again.simulated, again.poor, again.warnings) == (True, False, ())
    assert again.calibrated_on[0]["labelled_pixels"]["mite"] == np.sum(calibration().labels == 1)


def test_paths_and_arrays_are_welcome(tmp_path):
    np.save(tmp_path / "cube.npy", np.asarray(calibration().cube)[..., ::10])
    beepy.write_labels(tmp_path / "labels.png", calibration().labels)
    fitted = calibrate(tmp_path / "cube.npy", str(tmp_path / "labels.png"))
    assert counts(fitted.detect(np.asarray(infested().cube)[..., ::10])) == (5, 3, 4)


def test_a_mite_free_cube_is_welcome_in_a_set_but_not_alone():
    clean = simulate_capture(2, size=96, bees=1, mites_on_bees=0, loose_mites=0)
    cubes, labels = [clean.cube, calibration().cube], [clean.labels, calibration().labels]
    assert counts(calibrate(cubes, labels, bands=FOUR).detect(infested().cube)) == (5, 3, 4)
    with pytest.raises(InputError, match="no mite is labelled"):
        calibrate(clean.cube, clean.labels)


def test_a_boolean_mask_is_mite_against_background():
    fitted = calibrate(calibration().cube, calibration().labels == Label.MITE, bands=FOUR)
    detection = fitted.detect(infested().cube)
    assert counts(detection) == (5, 0, None)
    with pytest.raises(InputError, match="without bees"):
        detection.count("bees")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda labels: labels[:-1], r"\(223, 224\).*\(224, 224\)"),
        (lambda labels: labels * np.uint8(50), "is no class"),
        (lambda labels: np.where(labels == 1, np.nan, labels), "nan is no class"),
        (lambda labels: np.where(labels == 1, 1, 0), "only mites"),
        (lambda labels: [labels, labels], "1 cubes and 2 label"),
        (np.rot90, "turned a quarter clockwise"),
        (np.fliplr, "mirrored left to right"),
        (lambda labels: brush_strokes(labels).T, "transposed"),
        (lambda labels: np.rot90(labels == 1, -1), "turned a quarter anticlockwise"),
    ],
)
def test_labels_that_do_not_fit_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        calibrate(calibration().cube, change(calibration().labels))


def test_an_unknown_method_or_setting_is_refused():
    with pytest.raises(InputError, match="Unknown method 'best'"):
        calibrate(calibration().cube, calibration().labels, "best")
    with pytest.raises(InputError, match="clusters"):
        calibrate(calibration().cube, calibration().labels, clusters=4)


def test_cubes_in_different_units_are_refused():
    cube, labels = calibration().cube, calibration().labels
    for other in (lit(cube, 10_000), replace(cube, units="counts")):
        with pytest.raises(InputError, match=r"units|counts"):
            calibrate([cube, other], [labels, labels])


def test_masked_constant_and_empty_bands_are_left_out():
    values = np.array(calibration().cube)[..., ::10]
    values[..., 3], values[..., 5] = 0.5, np.nan
    fitted = calibrate(Cube(values, masked=np.arange(21) == 7), calibration().labels)
    assert set(range(21)) - set(fitted.bands.numbers) == {3, 5, 7}
    assert "3 of 21 bands" in fitted.warnings[0]


def test_a_poor_calibration_says_so_and_gives_no_verdict():
    fitted = calibrate(calibration().cube, calibration().labels, bands="b200")
    assert fitted.poor
    assert "calibration is poor" in fitted.warnings[0]
    detection = replace(model(), score=fitted.score).detect(infested().cube)
    assert "poor" in detection.warnings[0]
    assert assess_captures(detection).verdict == "cannot tell"
    assert assess_captures(model().detect(infested().cube)).verdict == "over"
