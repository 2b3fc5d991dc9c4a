import cv2
import numpy as np
import pytest

from beepy import Label, read_cube, read_labels
from beepy.cube.labelled import LabelledCube
from beepy.demo import Clutter, brush_strokes, simulate_capture, spectra
from beepy.varroa import assess_captures, calibrate
from beepy.varroa.counting.bees import BeeCounter
from tests.varroa.simulated import calibration, counts, infested, model

SPECTRA = np.array([[0, 0, 0], [0.1, 0.6, 0.6], [0.1, 0.15, 0.4], [0, 0, 0], [0.8, 0.8, 0.8]])


def drawn(centres, axes=(20, 8), mites=((5, 5),)):
    """A three-band cube of elliptical bees, and its labels."""
    labels = np.full((150, 200), Label.BACKGROUND, np.uint8)
    for centre in centres:
        cv2.ellipse(labels, centre, axes, 0, 0, 360, Label.BEE.value, cv2.FILLED)
    for centre in mites:
        cv2.circle(labels, centre, 2, Label.MITE.value, cv2.FILLED)
    return SPECTRA[labels] + np.random.default_rng(0).normal(0, 0.01, (*labels.shape, 3)), labels


APART = [(40, 30), (120, 30), (40, 90), (120, 90)]


@pytest.mark.parametrize("axes", [(20, 8), (14, 8), (6, 3)])
def test_touching_bees_are_counted_and_placed(axes):
    fitted = calibrate(*drawn(APART, axes))
    length, width = 2 * axes[0] - 1, 2 * axes[1] - 1
    centres = [(30, 30), (30 + length, 30), (30 + 2 * length, 30), (60, 90), (60, 90 + width)]
    bees = fitted.detect(drawn(centres, axes)[0]).bees
    assert len(bees) == 5
    for x, y in centres[:3]:
        assert min(np.hypot(bee.row - y, bee.column - x) for bee in bees) < 4


@pytest.mark.parametrize("axes", [(15, 6), (28, 11)])
def test_the_camera_may_be_nearer_or_farther(axes):
    assert calibrate(*drawn(APART)).detect(drawn(APART, axes)[0]).bee_count == 4


PAIRS = [(x, y + side) for x, y in APART for side in (0, 14)]


def test_two_bees_side_by_side_are_not_one_large_bee():
    assert calibrate(*drawn(APART)).detect(drawn(PAIRS)[0]).bee_count == 8


def test_two_bees_head_to_tail_are_not_the_measure_of_one():
    fitted = calibrate(*drawn([(60, 60), (98, 60)]))
    assert "seem to touch" in fitted.warnings[0]
    assert fitted.detect(drawn(APART)[0]).bees_uncounted


def test_nor_are_two_at_an_angle():
    capture = simulate_capture(0, scene="calibration", size=160)
    assert "seem to touch" in calibrate(capture.cube, capture.labels).warnings[0]


@pytest.mark.parametrize(("seed", "bees"), [(3, 6), (91, 6), (33, 20)])
def test_one_odd_blob_does_not_set_the_size_of_a_bee(seed, bees):
    capture = simulate_capture(seed, size=256, bees=bees)
    assert model().detect(capture.cube).bee_count == pytest.approx(bees, rel=0.1)


def test_hundreds_of_bees_in_one_layer_are_counted():
    bands = [35, 75, 120, 170]
    fitted = calibrate(calibration().cube[:, :, bands], calibration().labels)
    values = np.tile(simulate_capture(1).cube[:, :, bands], (6, 6, 1))
    assert fitted.detect(values).bee_count == pytest.approx(36 * 24, rel=0.05)


@pytest.mark.parametrize("seed", [200, 201, 202])
@pytest.mark.parametrize("clutter", [Clutter(heap=30), Clutter(clumps=[5, 6, 7] * 2)])
def test_crumbs_and_clumps_on_a_board_are_not_bees_from_afar(seed, clutter):
    board = simulate_capture(seed, size=256, sample="debris", loose_mites=0, clutter=clutter)
    assert not model().detect(board.cube).bees_uncounted


def test_bent_pairs_from_a_little_farther_are_not_lone_bees():
    values = np.asarray(
        simulate_capture(215, size=320, bees=12, mites_on_bees=3, loose_mites=0).cube
    )
    farther = np.dstack([cv2.resize(band, (256, 256)) for band in np.moveaxis(values, 2, 0)])
    assert model().detect(farther).bee_count == pytest.approx(12, abs=1)


def test_a_heap_with_gaps_in_it_gives_no_rate():
    values, _ = drawn(APART[:1])
    values[50:, 40:160] = drawn([(100, 75)], (400, 400))[0][50:, 40:160]
    for row in range(50, 150, 24):
        for column in range(40, 160, 24):
            values[row : row + 8, column : column + 8] = SPECTRA[Label.BACKGROUND]
    assert calibrate(*drawn(APART)).detect(values).bees_uncounted


def test_a_stroke_on_the_thorax_stands_for_the_paler_abdomen_but_not_for_a_mesh():
    values, labels = drawn(APART)
    abdomen = (labels == Label.BEE) & (np.arange(200) % 80 < 46)
    values[abdomen] += [0.2, 0, 0]
    strokes = np.where(labels == Label.BEE, 0, labels)
    strokes[29:32, 50:56], strokes[108:] = Label.BEE, 0
    for column in range(4, 200, 8):
        values[110:116, column : column + 5] = values[130:136, column : column + 5] = [0.1, 0.5, 0]
    counter = calibrate(values, strokes).bee_counter
    assert counter.area == pytest.approx(np.sum(labels == Label.BEE) / 4, rel=0.1)
    assert counter.mean == pytest.approx(values[labels == Label.BEE].mean(axis=0), abs=0.02)


@pytest.mark.parametrize("half", ["calibration", "test"])
def test_real_striped_bees_are_counted_from_strokes(real_data, half):
    folder = real_data / "cubes" / "more-scenes" / "live-bees-rgb"
    labels = read_labels(folder / f"{half}-labels.png")
    labels[:20] = labels[22:40] = labels[42:] = 0
    counter = BeeCounter.fit([LabelledCube(read_cube(folder / f"{half}.hdr"), labels)])
    for name, bees in ("calibration", 10), ("test", 5), ("healthy", 7):
        cube = read_cube(folder / f"{name}.hdr")
        found = counter.find(cube, np.zeros(cube.shape[:2], bool))
        assert len(found.bees) == pytest.approx(bees, abs=1)


def test_bees_in_shade_are_counted():
    values, _ = drawn(APART)
    values[:60] *= 0.6
    assert calibrate(*drawn(APART)).detect(values).bee_count == 4


def test_a_twig_of_the_bees_colour_is_no_bee():
    values, _ = drawn(APART)
    values[121:126, :] = SPECTRA[Label.BEE]
    assert calibrate(*drawn(APART)).detect(values).bee_count == 4


@pytest.mark.parametrize(
    ("bees", "axes"), [(4, (9, 4)), (4, (12, 5)), (4, (34, 14)), (1, (34, 14))]
)
def test_bees_from_another_distance_give_no_rate(bees, axes):
    detection = calibrate(*drawn(APART)).detect(drawn(APART[:bees], axes)[0])
    assert (detection.bees_uncounted, detection.bee_count) == (True, 0)
    assert any("distance" in line for line in detection.warnings)


@pytest.mark.parametrize(
    ("centres", "axes"),
    [
        ([(30, 120), (70, 120), (110, 120), (150, 120)], (6, 6)),
        ([(column, 149) for column in range(20, 200, 40)], (14, 6)),
        ([(column, row) for column in range(10, 200, 14) for row in (110, 130)], (4, 2)),
        ([(30, 120)], (9, 4)),
    ],
    ids=["round", "cut by the edge", "tiny", "only one"],
)
def test_dark_scraps_are_not_bees_from_afar(centres, axes):
    values, _ = drawn(APART[:1])
    scraps, labels = drawn(centres, axes)
    values[labels == Label.BEE] = scraps[labels == Label.BEE]
    assert calibrate(*drawn(APART)).detect(values).bee_count == 1


@pytest.mark.parametrize(("bees", "size"), [(10, 192), (25, 224), (100, 256)])
def test_a_heap_of_bees_gives_no_rate_until_they_are_counted_by_hand(bees, size):
    piled = Clutter(piled_bees=True)
    heap = simulate_capture(6, size=size, bees=bees, mites_on_bees=5, loose_mites=0, clutter=piled)
    detection = model().detect(heap.cube)
    assert (detection.bees_uncounted, assess_captures(detection).threshold) == (True, None)
    assert assess_captures(detection.with_bee_count(bees)).value == 500 / bees


def test_blocks_of_four_as_elongated_as_a_bee_are_not_larger_bees():
    blocks = [(x - 10 + dx, y + dy) for x, y in APART[:3] for dx in (0, 38) for dy in (0, 16)]
    assert calibrate(*drawn(APART)).detect(drawn(blocks)[0]).bee_count == 12


def test_bees_that_are_round_with_their_unlabelled_wings_are_counted():
    capture = simulate_capture(11, scene="calibration", size=256)
    labels = np.where(capture.labels == Label.WING, Label.BEE, capture.labels)
    fitted = calibrate(capture.cube, labels)
    assert not fitted.bee_counter.flaw
    assert fitted.detect(capture.cube).bee_count == capture.bees


@pytest.mark.parametrize("wings", [True, False])
def test_a_calibration_of_pairs_alone_gives_no_rate(wings):
    values, labels = drawn(PAIRS)
    if wings:
        values[-4:], labels[-4:] = 0.6, Label.WING
    fitted = calibrate(values, labels)
    detection = fitted.detect(drawn(PAIRS)[0])
    assert (detection.bees_uncounted, detection.bee_count) == (True, 0)
    assert all("seem to touch" in each.warnings[0] for each in (fitted, detection))
    assert not fitted.detect(drawn([])[0]).warnings
    assert not calibrate(*drawn(APART)).warnings


@pytest.mark.parametrize(
    ("bees", "dark"), [(0, Clutter(heap=250)), (4, Clutter(heap=250)), (4, Clutter(shadows=3))]
)
def test_dark_debris_and_deep_shadows_are_not_counted_as_bees(bees, dark):
    capture = simulate_capture(
        21, size=224, bees=bees, mites_on_bees=bees // 2, loose_mites=0, clutter=dark
    )
    detection = model().detect(capture.cube)
    assert (detection.bees_uncounted, detection.bee_count) == (True, 0)


def test_a_board_of_nearly_the_bees_colour_is_no_heap_of_bees():
    values, labels = drawn(APART)
    values[labels == Label.BACKGROUND] += 1.25 * SPECTRA[Label.BEE] - SPECTRA[Label.BACKGROUND]
    assert calibrate(*drawn(APART)).detect(values).bee_count == 4


@pytest.mark.parametrize("gain", [0.85, 1, 1.2])
def test_a_board_of_the_bees_colour_gives_no_count_and_no_rate(monkeypatch, gain):
    fitted, clear = model(), model().detect(infested().cube)
    cube, labels = calibration().cube, calibration().labels
    bee = np.nanmedian(np.asarray(cube)[labels == Label.BEE], axis=0)
    board = gain * np.interp(spectra.KNOTS, cube.wavelengths[:-10], bee[:-10])
    monkeypatch.setattr(spectra, "white_plate", lambda: board)
    capture = simulate_capture(1, size=256, bees=4, mites_on_bees=3, loose_mites=0)
    detection = fitted.detect(capture.cube)
    assert counts(detection) == (3, 3, 0)
    assert any("cannot be counted" in line for line in detection.warnings)
    assert assess_captures(detection, sample="bees").verdict == "cannot tell"
    assert assess_captures([detection, clear]).count == clear.count()
    assert assess_captures(detection.with_bee_count(4)).value == 75


def test_bees_that_cannot_be_told_from_the_background_are_not_counted():
    values, labels = drawn([*APART, (40, 130), (120, 130)])
    labels[60:] = Label.BACKGROUND
    assert calibrate(values, labels).detect(values).bee_count is None


def test_a_mite_beside_a_bee_is_loose():
    detection = calibrate(*drawn(APART)).detect(drawn(APART, mites=[(45, 26), (120, 41)])[0])
    assert [mite.on_bee for mite in detection.mites] == [True, False]


def test_a_crowd_is_counted_within_a_tenth():
    crowd = simulate_capture(5, size=256, bees=20, mites_on_bees=8, loose_mites=0)
    detection = model().detect(crowd.cube)
    assert detection.bee_count == pytest.approx(20, rel=0.1)
    assert detection.mites_on_bees == 8


@pytest.mark.parametrize("method", ["auto", "kmeans"])
def test_bees_are_counted_from_strokes_whatever_the_method(method):
    fitted = calibrate(calibration().cube, brush_strokes(calibration().labels), method)
    assert fitted.detect(infested().cube).bee_count == 4


def test_the_count_can_be_overridden_and_restored():
    detection = model().detect(infested().cube, bees=30)
    assert (detection.count().bees, len(detection.bees)) == (30, 4)
    assert counts(detection.with_bee_count(None)) == (5, 3, 4)
