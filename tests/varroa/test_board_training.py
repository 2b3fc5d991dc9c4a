import json

import numpy as np
import pytest
from PIL import Image

from beepy import InputError
from beepy.demo import draw_board
from beepy.varroa.boards.finding.detector import SHIPPED, Detector
from beepy.varroa.boards.finding.search import search_picture
from beepy.varroa.boards.finding.views import WHITE
from beepy.varroa.boards.training.boards import prepare
from beepy.varroa.boards.training.camera import photograph
from beepy.varroa.boards.training.labels import read_labels
from beepy.varroa.boards.training.recipe import train_detector
from beepy.varroa.boards.training.scenes import Scene, Studio

TABLE = "file,x,y,width,height\n"
COCO = {
    "images": [{"id": 7, "file_name": "C:\\bees\\a.png"}],
    "categories": [{"id": 1, "name": "Varroa"}, {"id": 2, "name": "pollen"}],
    "annotations": [
        {"image_id": 7, "category_id": 1, "bbox": [40, 25, 20, 10]},
        {"image_id": 7, "category_id": 2, "bbox": [1, 1, 5, 5]},
    ],
}
VOC = (
    "<annotation><object><name>v</name><bndbox><xmin>40</xmin><ymin>25</ymin>"
    "<xmax>60</xmax><ymax>35</ymax></bndbox></object></annotation>"
)
YOLO = "1 0.25 0.3 0.1 0.1\n\n0 0.5 0.5 0.1 0.1\n"


def folder_of(folder, files):
    (folder / "images").mkdir(parents=True)
    for name in "a.png", "clean.png":
        Image.new("RGB", (200, 100), "white").save(folder / "images" / name)
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def drawn(tmp_path):
    board = draw_board(12, size=(500, 400), mite_size=24)
    board.save(tmp_path / "a.png")
    rows = "".join(f"a.png,{x},{y},31,31\n" for x, y in board.mites)
    (tmp_path / "mites.csv").write_text(TABLE + rows)
    return tmp_path


@pytest.mark.parametrize(
    "files",
    [
        {"images/mites.csv": TABLE + "a.png,50,30,20,10\n"},
        {"annotations/boxes.json": json.dumps(COCO)},
        {"Annotations/a.xml": VOC},
        {"labels/a.txt": YOLO, "labels/classes.txt": "wax\nmite\n", "README.txt": "Boards"},
        {"Annotations/a.xml": VOC, "labels/a.txt": "0 0.25 0.3 0.1 0.1"},
    ],
)
def test_every_format_gives_the_same_box_once(tmp_path, files):
    labelled, clean = read_labels(folder_of(tmp_path, files))
    np.testing.assert_allclose(labelled.boxes, [[50, 30, 20, 10]])
    assert (clean.path.name, clean.boxes.shape) == ("clean.png", (0, 4))


def test_boards_with_pictures_of_one_name_keep_their_own_mites(tmp_path):
    for name, rows in ("may", "a.png,5,5,9,9\n"), ("june", ""):
        folder_of(tmp_path / name, {"images/mites.csv": TABLE + rows})
    counts = {p.path.parts[-3]: len(p.boxes) for p in read_labels(tmp_path) if p.path.stem == "a"}
    assert counts == {"may": 1, "june": 0}
    assert len(read_labels(tmp_path / "june")) == 2


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "holds no boxes"),
        ({"labels/a.txt": YOLO}, "which of 0, 1 are mites"),
        ({"labels/a.txt": "0 0.1 0.1 0.2 0.1 0.2 0.2"}, "cannot be read"),
        ({"mites.csv": TABLE + "b.png,1,1,9,9"}, "0 pictures could be b"),
        ({"mites.csv": TABLE + "a.png,1,1,0,9"}, "has no size"),
        ({"a.json": "{"}, "cannot be read"),
    ],
)
def test_unclear_labels_are_refused(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        read_labels(folder_of(tmp_path, files))


def test_loose_boxes_are_measured_and_labels_follow_a_turned_scene(drawn):
    (board,) = boards = prepare(read_labels(drawn))
    assert board.length == pytest.approx(24, rel=0.12)
    studio, greens = Studio(boards, np.random.default_rng(0), sprites=2), []
    for place in board.mites:
        scene = studio.scene(board, place + 30, 12, 81)
        inside = [(x, y) for x, y, _ in scene.mites if 0 < min(x, y) <= max(x, y) < 80]
        greens += [scene.pixels[round(y), round(x), 1] for x, y in inside]
    assert len(greens) >= 12
    assert np.percentile(greens, 80) < 0.5


def test_strewn_crumbs_leave_a_mite_to_be_seen(drawn):
    studio = Studio(prepare(read_labels(drawn)), np.random.default_rng(0), sprites=2)
    scenes = [Scene(np.ones((48, 48, 3), np.float32), 24) for _ in range(60)]
    for scene in scenes:
        studio.strew(scene, 0.02)
    blues = np.array([scene.pixels[..., 2] for scene in scenes])
    assert (blues.min(axis=(1, 2)) < 0.6).sum() >= 15
    assert blues[:, 16:32, 16:32].mean(axis=(1, 2)).min() > 0.97


def test_paint_colours_the_board_and_not_the_mite():
    rng, pixels = np.random.default_rng(0), np.ones((48, 48, 3), np.float32)
    pixels[12:36, 12:36] = 0.35, 0.15, 0.1
    photos = np.array([photograph(rng, pixels, 24, 48) for _ in range(200)]) / WHITE
    on_blue = photos[photos[:, 3, 3, 2] > 1.5 * photos[:, 3, 3, 0]]
    assert len(on_blue) >= 5
    assert (on_blue[:, 24, 24, 0] > on_blue[:, 24, 24, 2]).all()


def test_some_photos_are_smeared_one_way_and_none_is_moved():
    rng, pixels = np.random.default_rng(0), np.ones((49, 49, 3), np.float32)
    pixels[23:26, 23:26] = 0
    y, x = np.mgrid[-6:7, -6:7]
    drawn_out, middles = [], []
    for _ in range(200):
        green = photograph(rng, pixels, 24, 49)[18:31, 18:31, 1].astype(float)
        dot = green < (green.min() + np.median(green)) / 2
        narrow, wide = np.linalg.eigvalsh(np.cov(x[dot], y[dot]))
        drawn_out.append(wide > 2 * narrow)
        middles.append((x[dot].mean(), y[dot].mean()))
    assert 20 <= sum(drawn_out) <= 70
    assert np.percentile(np.abs(middles), 95) < 0.5


def test_some_photos_of_a_bare_board_show_the_creases_of_a_film():
    rng, bare = np.random.default_rng(0), np.ones((48, 48, 3), np.float32)
    coarse = np.array([photograph(rng, bare, 24, 48)[..., 1] for _ in range(200)])
    coarse = coarse.reshape(200, 8, 6, 8, 6).mean(axis=(2, 4))
    assert 8 <= (np.ptp(coarse, axis=(1, 2)) > 15).sum() <= 40


def test_a_trained_file_stands_in_for_the_shipped_one(drawn):
    pytest.importorskip("timm")
    output = drawn / "out" / "own.onnx"
    train_detector([drawn], output, steps=2, pretrained=False)
    assert Detector(output).digest != Detector(SHIPPED).digest
    picture = draw_board(12, size=(300, 300)).picture
    own, shipped = (search_picture(picture, mite_size=20, detector=d) for d in (output, None))
    assert own.probabilities.max(initial=0) < 0.9 < shipped.probabilities[0]
