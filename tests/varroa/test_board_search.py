import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_sample_images

from beepy import InputError
from beepy.demo import draw_board, draw_slide
from beepy.io import read_picture
from beepy.varroa.boards.finding.candidates import LEAST_PROBABILITY, in_company
from beepy.varroa.boards.finding.detector import SHIPPED, Detector
from beepy.varroa.boards.finding.estimate import Estimate, estimate
from beepy.varroa.boards.finding.scale import agreed_length, length_from_dpi
from beepy.varroa.boards.finding.search import search_picture, size_at
from beepy.varroa.boards.finding.survey import Survey
from beepy.varroa.boards.finding.views import WHITE, Pyramid
from beepy.wings.finding.networks import SHIPPED as WING_NETWORKS


@pytest.fixture(scope="module")
def board():
    return draw_board(14, size=(1101, 803), mite_size=22)


def shrunk(picture, factor):
    return cv2.resize(picture, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)


def misses(search, mites):
    """The distance from each mite to the nearest place that is called one."""
    called = search.places[search.probabilities >= 0.5]
    return np.linalg.norm(mites[:, None] - called, axis=2).min(axis=1)


@given(st.floats(0.5, 9), st.floats(0, 6.3))
def test_a_cut_is_centred_on_its_place_at_any_level_and_turn(step, turn):
    pyramid = Pyramid(np.zeros((201, 203, 3), np.uint8))
    rows, columns = np.mgrid[:201, :203].astype(np.float32)
    pyramid.levels = [np.dstack([columns, rows, rows])]
    for _ in range(3):
        height, width = (side // 2 for side in pyramid.levels[-1].shape[:2])
        blocks = pyramid.levels[-1][: 2 * height, : 2 * width].reshape(height, 2, width, 2, 3)
        pyramid.levels.append(blocks.mean(axis=(1, 3)))
    middle = pyramid.cut(np.array([101.3, 97.6]), step, 5, turn)[2, 2]
    np.testing.assert_allclose(middle[:2], [101.3, 97.6], atol=0.03 * max(step, 1))


def test_levelling_takes_out_shade_and_tint():
    shade = np.linspace(0.5, 1, 900)[None, :, None] * np.array([250, 225, 195])
    levelled = Pyramid(np.repeat(shade, 400, axis=0).astype(np.uint8)).levels[0]
    assert abs(levelled[:, 150:-150].astype(int) - WHITE).max() <= 5


@pytest.mark.parametrize("factor", [0.62, 1, 2])
def test_the_scale_and_the_mites_are_found(board, factor):
    search = search_picture(shrunk(board.picture, factor))
    assert (search.size_from, search.fault) == ("mites", None)
    assert search.mite_size == pytest.approx(22 * factor, rel=0.12)
    assert np.median(misses(search, (board.mites + 0.5) * factor - 0.5)) < 0.08 * 22 * factor
    assert abs(estimate(search.probabilities).count - 14) <= 2
    assert (np.diff(search.probabilities) <= 0).all()
    assert search.probabilities.min() >= 0.01


@pytest.mark.parametrize("given", [16, 29])
def test_a_rough_size_finds_what_the_exact_one_finds(board, given):
    rough, exact = (search_picture(board.picture, mite_size=size) for size in (given, 22))
    assert (rough.mite_size, rough.size_from) == (given, "given")
    np.testing.assert_allclose(rough.probabilities[:14], exact.probabilities[:14], atol=0.15)
    assert abs(estimate(rough.probabilities).count - estimate(exact.probabilities).count) <= 1
    assert abs(np.median(rough.features[:10, 2])) < 0.1


@pytest.mark.parametrize("paint", [(230, 195, 45), (70, 125, 205), (190, 145, 95)])
def test_a_painted_board_is_searched_alike_and_its_mites_keep_their_colour(board, paint):
    bare = (board.picture.min(axis=2, keepdims=True) / 60 - 2.2).clip(0, 1)
    painted = (board.picture * (1 - bare) + bare * paint).astype(np.uint8)
    x, y = board.mites.round().astype(int).T
    red, _, blue = np.median(Pyramid(painted).levels[0][y, x], axis=0)
    assert red > 1.2 * blue
    search = search_picture(painted)
    assert search.fault is None
    assert (misses(search, board.mites) < 5).sum() >= 13


def test_a_few_plain_mites_outvote_many_small_crumbs():
    crumbs, mites = np.tile([0, 0, 10, 4, 5], (12, 1)), np.tile([0, 0, 20, 4, 11], (2, 1))
    assert agreed_length(np.vstack([crumbs, mites]), 13, None)[0] == pytest.approx(20, rel=0.05)


def test_pen_circles_make_no_mites_and_hide_none(board):
    marked = board.picture.copy()
    empty = np.random.default_rng(0).uniform(60, 740, (6, 2))
    for place in np.vstack([board.mites[:4], empty]).astype(int).tolist():
        cv2.circle(marked, place, 45, (30, 40, 140), 4, cv2.LINE_AA)
    plain, circled = (search_picture(p, mite_size=22) for p in (board.picture, marked))
    assert abs(estimate(circled.probabilities).count - estimate(plain.probabilities).count) <= 1


@pytest.mark.parametrize("size", [None, 22 / 3])
def test_a_coarse_picture_says_how_much_closer_to_go(board, size):
    search = search_picture(shrunk(board.picture, 1 / 3), mite_size=size)
    assert search.fault == "coarse"
    assert 2 < search.closer < 4


@pytest.mark.parametrize("kernel", [np.outer(*[cv2.getGaussianKernel(25, 4)] * 2), np.eye(15) / 15])
def test_a_picture_out_of_focus_or_shaken_is_blurred(board, kernel):
    picture = cv2.filter2D(board.picture, -1, kernel)
    assert search_picture(picture, mite_size=22).fault == "blurred"
    assert search_picture(picture).fault


def test_what_is_no_board_is_said_to_be_none():
    dusty = np.full((1200, 900), 235, np.uint8)
    for x in range(100, 800, 200):
        cv2.circle(dusty, (x, x), 2, 60, -1)
    pictures = [draw_slide(wings=8).picture, *load_sample_images().images]
    faults = [search_picture(picture).fault for picture in pictures]
    assert faults[0] == "no_board"
    assert all(faults)
    assert search_picture(pictures[0], mite_size=6).fault == "coarse"
    bare = [dusty, np.zeros((300, 300), np.uint8), np.zeros((1, 1, 3), np.uint8), dusty[:1]]
    assert [search_picture(picture, dpi=300).fault for picture in bare] == ["blank"] * 4


def test_a_clean_sheet_with_writing_may_be_a_board_but_a_page_of_it_is_none():
    page, faults = np.full((1400, 1000), 240, np.uint8), []
    for lines in 3, 22:
        for line in range(lines):
            cv2.putText(page, "Hive 7, 12 May to 19 May", (40, 60 + 60 * line), 0, 1.6, 40, 2)
        faults.append(search_picture(page).fault)
    assert faults == ["blank", "no_board"]


def test_real_debris_without_mites_is_a_board_and_its_crumbs_tell_the_scale(real_data):
    """A guard, not a score: the shipped detector was fitted on this photo."""
    picture = read_picture(real_data / "boards/debris/11.jpg", colour=True)[2000:, 1500:]
    near, far = search_picture(picture), search_picture(shrunk(picture, 0.3))
    assert (near.fault, far.fault) == (None, "coarse")


def test_a_real_tray_from_too_far_is_coarse_though_no_mite_is_plain(real_data):
    """A guard, not a score: the rule was made after seeing this photo."""
    (photo,) = (real_data / "boards/coarse").glob("*.jpg")
    search = search_picture(read_picture(photo, colour=True))
    assert (search.fault, search.closer > 1.6) == ("coarse", True)


@pytest.mark.parametrize(
    ("mites", "crumbs", "fault"),
    [(0, 11, "coarse"), (0, 14, "blank"), (2, 9, "coarse"), (2, 11, "blank")],
)
def test_in_a_blank_picture_fine_crumbs_are_believed_sooner_without_mites(
    board, monkeypatch, mites, crumbs, fault
):
    picture = np.full((800, 800, 3), 230, np.uint8)
    for index, (x, y) in enumerate(board.mites[:mites].astype(int)):
        patch = board.picture[y - 20 : y + 20, x - 20 : x + 20]
        picture[300:340, 200 * index + 200 : 200 * index + 240] = patch
    surveyed = Survey(covered=0.1, debris=0.5, length=crumbs)
    monkeypatch.setattr("beepy.varroa.boards.finding.search.survey", lambda *_: surveyed)
    assert search_picture(picture).fault == fault


def test_a_white_tray_with_nothing_but_mites_is_counted(board):
    tray = np.full_like(board.picture, 235)
    for x, y in board.mites[:5].tolist():
        cv2.ellipse(tray, ((x, y), (22, 15), x), (80, 32, 22), -1, cv2.LINE_AA)
    search = search_picture(cv2.GaussianBlur(tray, (0, 0), 0.8))
    assert (search.fault, estimate(search.probabilities).count) == (None, 5)


def test_a_dpi_counts_only_if_a_scanner_could_have_it_and_the_mites_do_not_deny_it():
    assert length_from_dpi(300, (3508, 2480)) == pytest.approx(18.9, abs=0.1)
    assert not any(length_from_dpi(dpi, (3508, 2480)) for dpi in (None, 72, 2400))
    nothing, mites = np.zeros((0, 5)), np.tile([0, 0, 30, 3, 8], (12, 1))
    assert agreed_length(nothing, 14, 18.9) == (18.9, "dpi")
    assert agreed_length(mites, 25, 18.9) == (pytest.approx(30, rel=0.02), "mites")
    assert agreed_length(nothing, 25, None) == (pytest.approx(25, rel=0.02), "debris")


def test_a_tap_beside_a_mite_measures_it_and_one_on_nothing_does_not(board):
    sizes = [size_at(board.picture, x + 9, y - 7) for x, y in board.mites[:5]]
    assert np.median(sizes) == pytest.approx(22, rel=0.1)
    assert size_at(np.full((500, 500, 3), 230, np.uint8), 250, 250) is None
    assert size_at(board.picture, -900, 5000) is None


def test_a_doubtful_candidate_is_judged_by_the_company_it_keeps():
    plain, doubtful = [8, 3, 0.3, 1.5, 0.5, 0.1], np.array([1, 1, 0.3, 1.5, 0.5, 0.1])

    def logit(change=0, mites=30, crumbs=30, length=20, blur=0.15):
        company = [plain] * mites + [doubtful - 3 * np.eye(6)[0]] * crumbs
        return in_company(np.array([doubtful + change, *company]), length, blur)[0]

    assert logit() > logit(mites=0) + 2
    assert logit(mites=5, crumbs=2) > 1 > -1 > logit(mites=5, crumbs=200)
    assert min(logit(length=12), logit(blur=0.28)) > logit() + 0.2
    assert logit(-0.3 * np.eye(6)[2]) < logit() - 1
    assert logit(-0.3 * np.eye(6)[4]) < logit() - 0.4
    assert logit(-0.4 * np.eye(6)[3]) < logit() - 1
    assert logit(0.4 * np.eye(6)[3]) == pytest.approx(logit(), abs=0.1)
    assert logit(-np.eye(6)[2] - np.eye(6)[3], mites=2) > np.log(LEAST_PROBABILITY)


@pytest.mark.parametrize(("mites", "seed"), [(7, 4), (18, 15)])
def test_a_pale_mite_among_few_is_a_candidate(mites, seed):
    drawn = draw_board(mites, seed=seed, size=(4000, 3000))
    places = search_picture(drawn.picture).places
    assert np.linalg.norm(drawn.mites[:, None] - places, axis=2).min(axis=1).max() < 5


@given(st.lists(st.floats(0.01, 1), max_size=60))
def test_the_range_holds_the_count_and_the_expected_number(chances):
    guess = estimate(np.array(chances))
    assert 0 <= guess.low <= guess.count < guess.high
    assert guess.low <= sum(chances) + 1e-9 <= guess.high + 2e-9


def test_nothing_found_does_not_rule_out_a_mite():
    assert estimate(np.array([])) == Estimate(0, 0, 1)


@pytest.mark.parametrize("size", [0, -5, float("nan"), 1e9])
def test_an_impossible_size_is_refused(board, size):
    with pytest.raises(InputError, match="size must be from"):
        search_picture(board.picture, mite_size=size)


def test_a_file_that_is_no_detector_is_refused(tmp_path):
    (tmp_path / "cut.onnx").write_bytes(SHIPPED.read_bytes()[:5000])
    for path in tmp_path / "cut.onnx", WING_NETWORKS / "finder.onnx":
        with pytest.raises(InputError, match="not a mite detector"):
            Detector(path)
    with pytest.raises(InputError, match="no such file"):
        Detector(tmp_path / "absent.onnx")


def test_the_shipped_detector_is_small():
    assert SHIPPED.stat().st_size < 12e6


def test_real_debris_that_the_fit_left_out_gives_few_mites(real_data):
    search = search_picture(read_picture(real_data / "boards/debris/12.jpg", colour=True))
    assert search.fault is None
    assert estimate(search.probabilities).count <= 3
