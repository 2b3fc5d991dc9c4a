from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage

import beepy
from beepy import Cube, Label
from beepy.cube.labelled import LabelledCube
from beepy.demo import Clutter, brush_strokes, simulate_capture
from beepy.varroa import Score, calibrate, overlay, preview, score_objects
from beepy.varroa.detectors.auto import ObjectFinder
from beepy.varroa.detectors.clutter import mite_folds
from beepy.varroa.detectors.summits import find_objects
from tests.varroa.planted import planted
from tests.varroa.simulated import calibration, infested, model

MITE, BOARD = np.array([0.1, 0.3, 0.6, 0.5]), np.array([0.8, 0.8, 0.8, 0.8])
SPOTS = [(20, 20), (60, 20), (100, 20), (20, 60), (60, 60)]


def drawn(mites=SPOTS, *shapes):
    """Round mites, and (rows, columns) windows of their very spectrum that are none."""
    labels = np.full((90, 120), Label.BACKGROUND, np.uint8)
    for centre in mites:
        cv2.circle(labels, centre, 3, Label.MITE.value, cv2.FILLED)
    values = np.where((labels == Label.MITE)[..., None], MITE, BOARD)
    for window in shapes:
        values[window] = MITE
    return values + np.random.default_rng(len(mites)).normal(0, 0.01, values.shape), labels


@pytest.mark.parametrize("pixels", [40, 200])
def test_a_few_strokes_are_enough(pixels):
    fitted = calibrate(calibration().cube, brush_strokes(calibration().labels, pixels))
    assert not fitted.poor
    assert score_objects(fitted.predict(infested().cube), infested().labels) == Score(5, 5, 5)
    assert fitted.detector.area == pytest.approx(model().detector.area, rel=0.25)


def test_the_other_pixels_get_their_class():
    assert np.mean(model().predict(infested().cube) == infested().labels) > 0.9


def test_debris_is_not_taken_for_mites_or_bees():
    capture = simulate_capture(4, sample="debris", size=256)
    detection = model().detect(capture.cube)
    assert score_objects(detection.mask(), capture.labels) == Score(5, 5, 5)
    assert (detection.bee_count, detection.count().sample, detection.unknown) == (0, "debris", ())


def specked(source=None):
    clutter = Clutter(specks=40, specks_from=source)
    return simulate_capture(2, sample="debris", size=224, loose_mites=0, clutter=clutter).cube


def test_leaves_are_unknown_debris_and_shown_as_such():
    detection = model().detect(cube := specked())
    assert (len(detection.mites), len(detection.to_dict()["unknown_debris"]) > 35) == (0, True)
    assert "pieces of unknown debris" in detection.warnings[0]
    marked, plain = (overlay(preview(cube), d) for d in (detection, replace(detection, unknown=())))
    assert (marked != plain).any()
    earlier = calibrate(calibration().cube, calibration().labels, "matched-filter")
    assert len(earlier.detect(cube).mites) > 20


def test_real_grass_is_no_mite(real_data):
    scene = beepy.read_cube(real_data / "cubes/scenes/hysu-red-fabric/test.hdr")
    detection = model().detect(specked(Cube(np.asarray(scene) / 10_000, scene.wavelengths)))
    assert len(detection.mites) <= 1
    assert len(detection.unknown) > 25


def test_mites_in_shade_are_found():
    values, labels = drawn()
    values[:, 40:] *= 0.45
    detector = calibrate(*drawn()).detector
    assert score_objects(detector.predict(Cube(values)), labels) == Score(5, 5, 5)


@pytest.mark.parametrize("method", ["auto", "lda"])
def test_a_heap_of_the_mites_spectrum_is_unknown_debris(method):
    detection = calibrate(*drawn(), method).detect(drawn(SPOTS, np.s_[50:85, 80:115])[0])
    assert (len(detection.mites), len(detection.unknown)) == (5, 1)
    assert detection.mask()[60, 90] != Label.MITE


@pytest.mark.parametrize("size", [(1, 1), (1, 2), (1, 25)])
def test_specks_and_threads_of_the_mites_spectrum_are_none(size):
    values, labels = drawn(SPOTS, np.s_[40 : 40 + size[0], 30 : 30 + size[1]])
    assert score_objects(calibrate(*drawn()).predict(values), labels) == Score(5, 5, 5)


def test_one_pixel_is_a_mite_where_the_labelled_ones_are_that_small():
    values, labels = drawn([], *SPOTS[:2])
    labels[tuple(np.transpose(SPOTS[:2]))] = Label.MITE
    found = calibrate(values, labels).predict(drawn([], (5, 5), (70, 70), (30, 100))[0])
    assert np.argwhere(found == Label.MITE).tolist() == [[5, 5], [30, 100], [70, 70]]


CRUMBS = [np.s_[40:43, left : left + 3] for left in range(10, 110, 15)]
STICKS = [np.s_[38:41, left : left + 20] for left in range(10, 110, 28)]


@pytest.mark.parametrize("clutter", [CRUMBS, STICKS], ids=["size", "shape"])
def test_size_and_shape_count_more_where_the_calibration_shows_the_need(clutter):
    values, labels = drawn(SPOTS, *clutter)
    assert score_objects(calibrate(values, labels).predict(values), labels) == Score(5, 5, 5)
    assert score_objects(calibrate(*drawn()).predict(values), labels).false_alarms >= len(clutter)


def dabbed(labels, spots):
    strokes = np.zeros_like(labels)
    strokes[80:83] = labels[80:83]
    strokes[tuple(np.transpose(spots)[::-1])] = Label.MITE
    return strokes


def test_unlabelled_crumbs_beside_dabbed_mites_show_that_need_too():
    values, labels = drawn(SPOTS, *CRUMBS)
    fitted = calibrate(values, dabbed(labels, SPOTS[:3]))
    assert score_objects(fitted.predict(values), labels) == Score(5, 5, 5)


def test_smaller_mites_are_found_if_one_was_dabbed_or_too_few_were_to_tell():
    values, labels = drawn(SPOTS, *CRUMBS)
    for window in CRUMBS:
        labels[window] = Label.MITE
    for spots in [*SPOTS[:3], (11, 41)], SPOTS[:2]:
        fitted = calibrate(values, dabbed(labels, spots))
        assert score_objects(fitted.predict(values), labels) == Score(12, 12, 12)


def test_brightness_counts_where_nothing_else_tells_the_mites():
    labels = drawn()[1]
    grey = np.where(labels == Label.MITE, 0.9, 0.1)
    for column in range(10, 110, 20):
        cv2.circle(grey, (column, 42), 3, 0.4, cv2.FILLED)
    shown, new = grey[..., None] + np.random.default_rng(0).normal(0, 0.01, (2, *grey.shape, 4))
    assert score_objects(calibrate(shown, labels).predict(new), labels) == Score(5, 5, 5)


def test_a_mite_of_a_slightly_other_tint_is_found_though_the_labelled_ones_are_all_alike():
    values, labels = drawn()
    values[labels == Label.MITE] += [0, 0.06, -0.06, 0]
    assert score_objects(calibrate(*drawn()).predict(values), labels) == Score(5, 5, 5)


def varied(seed):
    """Fifteen mites, each of its own tint."""
    rng = np.random.default_rng(seed)
    values, labels = np.full((100, 200, 30), 0.8), np.full((100, 200), Label.BACKGROUND, np.uint8)
    for left in range(10, 190, 12):
        window = np.s_[20:24, left : left + 4]
        values[window] = np.linspace(0.1, 0.6, 30) + rng.normal(0, 0.01, 30)
        labels[window] = Label.MITE
    return values + rng.normal(0, 0.004, values.shape), labels


def test_unlabelled_mites_that_score_as_held_out_ones_do_are_no_false_alarms():
    (shown, labels), (new, truth) = varied(0), varied(9)
    labels[:, 56:] = 0
    assert score_objects(calibrate(shown, labels).predict(new), truth) == Score(15, 15, 15)


def test_unlabelled_things_that_score_as_labelled_lookalikes_do_are_false_alarms():
    cube, labels = planted()
    strokes = np.zeros_like(labels)
    for part in np.s_[4:7, :30], np.s_[20:22], np.s_[10:13]:
        strokes[part] = labels[part]
    assert score_objects(calibrate(cube, strokes).predict(cube), labels) == Score(6, 6, 6)


@pytest.mark.parametrize(("mites", "pixels"), [(2, []), (3, [2, 2, 2]), (5, [2, 2, 2, 4])])
def test_whole_mites_are_held_out_if_there_are_three(mites, pixels):
    values, outlines = drawn(SPOTS[:mites])
    dabs = np.zeros_like(outlines)
    for column, row in SPOTS[:mites]:
        dabs[row, [column - 1, column + 1]] = Label.MITE
    folds = mite_folds([LabelledCube(Cube(values), dabs)], [outlines], np.random.default_rng(0))
    assert sorted(map(len, folds)) == pixels


def test_mites_without_usable_pixels_do_not_make_up_the_three():
    values, outlines = drawn(SPOTS[:3])
    dabs = np.zeros_like(outlines)
    for column, row in SPOTS[:3]:
        dabs[row, column] = Label.MITE
    values[row, column] = np.nan
    example = LabelledCube(Cube(values), dabs)
    assert mite_folds([example], [outlines], np.random.default_rng(0)) == []


def test_a_rare_labelled_lookalike_is_learnt():
    cube, labels = planted(1)
    assert score_objects(calibrate(*planted()).predict(cube), labels) == Score(6, 6, 6)


@given(st.integers(2, 12), st.integers(1, 5), st.sampled_from([0, 1e-6, 1, 1e4]))
def test_tiny_and_flat_inputs_give_a_class_map(pixels, bands, scale):
    values = scale * np.random.default_rng(pixels).normal(size=(1, pixels, bands))
    labels = np.uint8(np.arange(pixels)[None] % 3 + 1)
    fitted = ObjectFinder.fit([LabelledCube(Cube(values), labels)])
    assert np.isin(fitted.predict(Cube(values)), labels).all()


@given(arrays(np.float32, (7, 9), elements=st.floats(0, 2, width=32)), st.integers(1, 4))
def test_objects_never_touch_and_start_at_their_peaks(heights, area):
    places, owners, starts, areas = find_objects(heights, area)
    numbers = np.zeros(heights.shape, int)
    numbers.flat[places] = owners + 1
    assert (ndimage.maximum_filter(numbers, 3).flat[places] == owners + 1).all()
    assert (heights.flat[places] <= heights.flat[places[starts]][owners]).all()
    assert areas.tolist() == np.bincount(owners).tolist()
    assert heights.max() <= 0.25 or heights.flat[places[0]] == heights.max()


@pytest.mark.parametrize(
    ("row", "area", "objects"),
    [
        ([1, 0.95, 0.6, 0.95, 0.99], 1, 2),
        ([1, 0.95, 0.9, 0.95, 0.99], 1, 1),
        ([1, 0.95, 0.6, 0.95, 0.99], 3.5, 1),
        ([0.7, 0.8, 0.9, 1, 0.6, 0.99, 0.9, 0.8, 0.7], 6, 1),
    ],
    ids=["parted", "high saddle", "too small for two", "too near"],
)
def test_summits_are_two_objects_only_if_well_parted(row, area, objects):
    assert len(find_objects(np.float32([row]), area).starts) == objects


@pytest.mark.parametrize(("area", "pixels"), [(5, 4), (9, 1)])
def test_a_piece_cut_off_from_its_summit_stays_if_it_could_be_a_body(area, pixels):
    assert find_objects(np.float32([[1, 0.4, 0.9, 0.8, 0.7]]), area).areas.tolist() == [pixels]


@pytest.mark.parametrize(
    ("scene", "least"),
    [
        ("scenes/abu-airport-1", 0.8),
        ("scenes/abu-urban-1", 0.9),
        ("more-scenes/beans-green", 0.9),
        ("more-scenes/live-bees-rgb", 0.8),
    ],
)
def test_real_scenes_in_both_directions(real_data, scene, least):
    folder, score = real_data / "cubes" / scene, Score()
    for fitted, scored in ("calibration", "test"), ("test", "calibration"):
        found = calibrate(folder / f"{fitted}.hdr", folder / f"{fitted}-labels.png")
        mask = found.detect(folder / f"{scored}.hdr").mask()
        score += score_objects(mask, beepy.read_labels(folder / f"{scored}-labels.png"))
    assert score.f1 >= least


def test_three_labelled_aircraft_stand_for_the_unlike_ones_of_the_other_half(real_data):
    folder = real_data / "cubes" / "scenes" / "abu-airport-1"
    labels = beepy.read_labels(folder / "calibration-labels.png")
    few = np.uint8(np.isin(ndimage.label(labels == Label.MITE, np.ones((3, 3)))[0], [1, 3, 5]))
    few[::20] = np.where(labels[::20] > Label.MITE, labels[::20], few[::20])
    mask = calibrate(folder / "calibration.hdr", few).predict(folder / "test.hdr")
    assert score_objects(mask, beepy.read_labels(folder / "test-labels.png")).f1 >= 0.8
