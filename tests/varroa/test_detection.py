import json
from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from beepy import InputError, Label
from beepy.demo import Clutter, simulate_capture
from beepy.varroa import Count, assess_captures, close_up, likely_sample, overlay, preview
from tests.varroa.simulated import counts, infested, model


@pytest.fixture(scope="module")
def detection():
    return model().detect(infested().cube)


def test_each_mite_is_where_it_was_put(detection):
    assert len(detection.mites) == 5
    for true in infested().mites:
        mite = min(
            detection.mites, key=lambda m: np.hypot(m.row - true.row, m.column - true.column)
        )
        assert (mite.row, mite.column) == pytest.approx((true.row, true.column), abs=1.5)
        assert mite.on_bee == true.on_bee
    assert sum(mite.pixels for mite in detection.mites) == np.sum(detection.mask() == Label.MITE)


def test_the_sample_decides_which_mites_count(detection):
    assert detection.count() == Count("bees", 3, bees=4)
    assert detection.count(days=2) == Count("debris", 5, days=2)
    with pytest.raises(InputError, match="'wash'"):
        detection.count("wash")


def test_a_struck_mite_leaves_the_count_the_table_and_the_mask(detection):
    mite = next(mite for mite in detection.mites if mite.on_bee)
    struck = detection.strike_out([mite.number])
    assert (counts(struck), struck.struck_out) == ((4, 2, 4), (mite,))
    assert mite.number not in struck.table()["number"].tolist()
    assert np.sum(struck.mask() != detection.mask()) == mite.pixels
    assert struck.mask()[round(mite.row), round(mite.column)] != Label.MITE
    assert struck.strike_out([]).mites == detection.mites
    with pytest.raises(InputError, match="no mite 6"):
        detection.strike_out([6])


def test_a_missed_mite_is_added_by_hand(detection):
    bee = detection.bees[0]
    added = detection.strike_out([1]).add_mites([(bee.row, bee.column), (0, 0), (0, 0)])
    assert [(m.number, m.on_bee, m.added) for m in added.mites[4:]] == [(6, 1, 1), (7, 0, 1)]
    assert added.mask()[0, 0] == Label.MITE
    assert len(added.strike_out([7]).mites) == 6
    assert added.add_mites([]).mites == detection.strike_out([1]).mites
    with pytest.raises(InputError, match="no pixel"):
        detection.add_mites([(160, 0)])


def board(**what):
    return model().detect(simulate_capture(7, sample="debris", **what).cube)


def test_a_dead_bee_does_not_make_a_board_a_sample_of_bees(detection):
    fallen = board(size=256, bees=1, loose_mites=60)
    assert (fallen.bee_count, fallen.count()) == (1, Count("debris", 60))
    assert likely_sample([fallen, detection]) is None
    assert likely_sample([board(size=96, loose_mites=0), detection]) == "bees"


def test_an_unclear_sample_is_not_guessed(detection):
    mixed = board(size=160, bees=1)
    assert (likely_sample(mixed), likely_sample([mixed, detection])) == (None, "bees")
    with pytest.raises(InputError, match="unclear"):
        assess_captures(mixed)
    assert assess_captures(mixed, days=1).count.sample == "debris"
    assert likely_sample(mixed.with_bee_count(1)) == "bees"


@pytest.mark.parametrize(
    ("bees", "loose", "sample"), [(2, 20, None), (1, 7, None), (1, 2, "bees"), (6, 5, "bees")]
)
def test_a_sample_of_bees_sheds_few_mites(bees, loose, sample):
    capture = simulate_capture(7, size=192, bees=bees, mites_on_bees=0, loose_mites=loose)
    assert likely_sample(model().detect(capture.cube)) == sample


def test_soft_shadows_are_no_debris():
    capture = simulate_capture(50, size=384, bees=8, loose_mites=0, clutter=Clutter(shadows=4))
    assert likely_sample(model().detect(capture.cube)) == "bees"


@pytest.mark.parametrize(
    "light", [0.1, 1.6, np.linspace(0.3, 0.9, 204)], ids=["dark", "pale", "wax"]
)
def test_what_is_darker_paler_or_more_tinted_than_a_shadow_is_debris(light):
    values = np.array(simulate_capture(7, size=160, bees=1, loose_mites=0).cube)
    strip = np.tile(np.median(values, axis=(0, 1)), (120, 160, 1))
    strip[np.arange(120) % 12 < 3] *= light
    assert likely_sample(model().detect(np.vstack([values, strip]))) == "debris"


def test_many_bees_beside_a_large_panel_are_not_taken_for_strays():
    values = np.array(simulate_capture(7, size=(256, 640), bees=10, loose_mites=0).cube)
    panel = np.tile(np.linspace(0.7, 0.2, 204, dtype=np.float32), (200, 640, 1))
    detection = model().detect(np.vstack([values, panel]))
    assert (detection.bee_count >= 10, likely_sample(detection)) == (True, None)


def test_a_capture_given_twice_counts_once(detection):
    copy = model().detect(replace(infested().cube, name="copy"))
    assert assess_captures([detection, copy, detection.tally]).count == detection.count()
    with pytest.raises(InputError, match="twice"):
        assess_captures([detection, copy.with_bee_count(9)])
    empty = [simulate_capture(s, size=64, bees=0, mites_on_bees=0, loose_mites=0) for s in (1, 2)]
    assert len({model().detect(each.cube).fingerprint for each in empty}) == 2


def test_captures_pool_under_the_threshold_of_their_date(detection):
    other = replace(detection, acquired=date(2026, 9, 1), fingerprint="other")
    pooled = assess_captures([other, detection])
    assert (pooled.count, pooled.threshold) == (Count("bees", 6, bees=8), 3)


def test_simulated_shows_in_every_view(detection):
    assert json.loads(json.dumps(detection.to_dict(), allow_nan=False))["simulated"] is True
    assert detection.table()["simulated"].all()
    assert "simulated" in repr(detection)
    picture = preview(infested().cube)
    stamp = overlay(picture, detection) != overlay(picture, replace(detection, simulated=False))
    assert stamp[:40].any()
    assert "simulated captures" in model().detect(np.asarray(infested().cube)).warnings[0]


def test_pictures_show_the_mites(detection):
    picture = preview(infested().cube)
    assert (picture.shape, picture.dtype) == ((160, 192, 3), np.uint8)
    assert np.ptp(preview(infested().cube, band=120), axis=2).max() == 0
    assert overlay(picture, detection).shape == (800, 960, 3)
    for mite in detection.mites:
        red, green, _ = close_up(picture, mite)[85:107, 85:107].mean(axis=(0, 1))
        assert red > 1.3 * green
    with pytest.raises(InputError, match="no band 204"):
        preview(infested().cube, band=204)
