from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from threadpoolctl import ThreadpoolController

import beepy
from beepy.wings import export_files, identify, indices, judge, propose_colonies
from beepy.wings.cnn.model import default_cnn
from tests.wings.colonies import simulate, write_csv


@pytest.fixture(scope="module")
def colony(tmp_path_factory):
    path = tmp_path_factory.mktemp("scans") / "hive.jpg"
    beepy.demo.draw_slide("C", wings=6).save(path)
    return identify(path)


def test_the_default_cnn_is_reported_and_never_decides(colony):
    assert (colony.verdict, colony.lineage, len(colony.used)) == ("typical", "C", 6)
    assert {wing["cnn"]["lineage"] for wing in colony.to_dict()["wings"]} <= {*"ACMO", "unknown"}
    wrong = [replace(wing, cnn=replace(wing.cnn, label="M")) for wing in colony.wings]
    found = judge(wrong)
    assert (found.lineage, found.cnn.label, found.cnn_decides) == ("C", "M", False)


def test_a_trained_cnn_decides_with_morphometry_beside_it(colony, tmp_path):
    trained = replace(default_cnn(), classes=tuple("wxyz"), decides=True, familiarity=None)
    found = identify(list(colony.inputs), model=trained)
    assert (found.verdict, found.subspecies) == ("typical", found.cnn.label)
    assert (found.morphometry.group, found.model_digest) == ("C", trained.digest())
    assert "By wing shape: Typical of lineage C" in found.sentence
    with pytest.raises(beepy.InputError, match="Another CNN"):
        judge(colony.wings, model=trained)
    with pytest.raises(beepy.InputError, match="needs pictures"):
        identify(write_csv(tmp_path / "a.csv", simulate("carnica")), model=trained)


def test_exports_read_back_as_the_same_wings(colony, tmp_path):
    for name, content in export_files(colony):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    stored = sorted(tmp_path.glob("identifly/*"))
    assert list(propose_colonies(stored)) == ["hive"]
    for files in (stored, tmp_path / "hive.tps", tmp_path / "hive.landmarks.csv"):
        again = indices([wing.landmarks for wing in identify(files).used])
        assert again["cubital_index"] == pytest.approx(colony.wing_indices["cubital_index"], 1e-3)
    assert len(list(tmp_path.glob("crops/*.png"))) == 6
    assert Image.open(tmp_path / "slides/hive.annotated.jpg").mode == "RGB"


def test_a_blank_slide_has_too_few_wings(tmp_path):
    Image.fromarray(np.full((300, 400), 240, np.uint8)).save(path := tmp_path / "blank.png")
    found = identify([path])
    assert (found.verdict, found.wings, list(found.inputs)) == ("too few wings", (), [str(path)])
    assert "No forewing" in found.sentence


def test_a_verdict_wakes_no_threads_that_would_spin_through_the_next_slide(colony, monkeypatch):
    eigh, threads = np.linalg.eigh, []

    def counting(matrix):
        threads.append(min(each["num_threads"] for each in blas.info()))
        return eigh(matrix)

    monkeypatch.setattr(np.linalg, "eigh", counting)
    with (blas := ThreadpoolController().select(user_api="blas")).limit(limits=2):
        judge(colony.wings)
    assert set(threads) == {1}
