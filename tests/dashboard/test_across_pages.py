"""One officer's work, carried from page to page, on a server without the train extra."""

import io

import numpy as np
import pandas
from playwright.sync_api import expect

import beepy
from beepy.demo import simulate_capture
from beepy.records import Records
from tests.dashboard.driving import (
    Server,
    choose,
    download,
    go_to,
    save_to,
    settle,
    turn_to,
    unfold,
    upload,
)
from tests.dashboard.painting import Painter, use_own_captures
from tests.dashboard.wing_page import drop
from tests.records.printing import pdf_text
from tests.wings.colonies import simulate, write_csv

WITHOUT_TIMM = (
    "import runpy, sys; sys.modules['timm'] = None; runpy.run_module('beepy', run_name='__main__')"
)


def test_from_labels_to_the_records(visit, tmp_path, screenshot):
    with Server(tmp_path, program=["-c", WITHOUT_TIMM, "dashboard", "--port"]) as server:
        records = Records(server.home / "records.sqlite")
        page = visit("varroa", on=server, wait=False)
        captures = [simulate_capture(seed, scene="calibration", size=192) for seed in (5, 6)]
        model_file = calibrate_on_two_captures(page, captures, tmp_path)
        score_on_the_second(page, captures)
        ask_for_a_cnn(page)

        other = visit("varroa", on=server, wait=False)
        use_own_captures(other, "Count mites")
        expect(other.locator(".answer")).to_contain_text("First, a model for your camera")
        mites = count_with_a_shared_target(other, model_file, tmp_path)
        (entry,) = records.entries()
        assert entry.result.model_digest == beepy.load_model(model_file).digest()
        assert entry.result.finding.mites == mites

        save_all_twice(page, records, tmp_path)
        print_a_namesake(page, tmp_path)
        go_to(page, "Colonies")
        turn_to(page, "Colony")
        choose(page, "Colony", "alder")
        expect(page.locator(".answer")).to_contain_text(["per 100 bees", "Typical of lineage C"])
        unfold(page, "Look at, correct or delete a result")
        choose(page, "Result", "camera")
        expect(page.get_by_test_id("stImage")).to_have_count(2)
        expect(page.get_by_text("Finds struck out as false: 1.")).to_be_visible()
        screenshot(page, "colonies-measured")
        report = " ".join(pdf_text(download(page, "Download PDF")[1]).split())
        assert f"{mites} mites on" in report
        assert "Typical of lineage C" in report


def saved(path, capture, brightness=1):
    """Write a capture as a real camera's, with a white target in its corner."""
    values = np.array(capture.cube)
    values[:8, :8] = 1
    np.save(path, values * brightness)
    return path


def calibrate_on_two_captures(page, captures, folder):
    use_own_captures(page, "Label and calibrate")
    files = [saved(folder / f"learn{n}.npy", capture) for n, capture in enumerate(captures)]
    upload(page, "Captures to learn from", *files)
    unfold(page, "Label picture")
    for number, capture in enumerate(captures):
        choose(page, "Capture", f"learn{number}")
        expect(page.get_by_text("Labelled pixels: mite 0,")).to_be_visible()
        settle(page)
        beepy.write_labels(folder / "labels.png", capture.labels)
        upload(page, "Use a label picture", folder / "labels.png")
        page.get_by_role("button", name="Replace the labels").click()
        expect(page.get_by_text("Labelled pixels: mite 0,")).to_have_count(0)
    page.get_by_role("button", name="Calibrate", exact=True).click()
    total = sum(len(capture.mites) for capture in captures)
    expect(page.locator(".answer")).to_contain_text(f"of {total} labelled mites")
    settle(page)
    name, content = download(page, "Download the model")
    (folder / name).write_bytes(content)
    assert len(beepy.load_model(folder / name).calibrated_on) == 2
    return folder / name


def score_on_the_second(page, captures):
    go_to(page, "Compare")
    choose(page, "Score on", "learn1")
    settle(page)
    page.get_by_role("button", name="Compare 3 methods on 3 subsets").click()
    sentence = f"on {len(captures[1].mites)} mites, in separate test cubes"
    expect(page.locator(".answer")).to_contain_text(sentence)
    expect(page.locator(".js-plotly-plot")).to_contain_text("Class maps")
    table = pandas.read_csv(io.BytesIO(download(page, "CSV")[1]))
    assert table["f1"].max() > 0.8
    page.reload()
    expect(page.locator(".answer")).to_contain_text(sentence)


def ask_for_a_cnn(page):
    page.get_by_role("radio", name="Wings").click()
    page.get_by_text("MobileNet V2").click()
    expect(page.get_by_test_id("stAlert").filter(has_text="pip install")).to_be_visible()
    expect(page.get_by_role("button", name="Compare 3 methods")).to_be_disabled()


def count_with_a_shared_target(page, model_file, folder):
    """Return the mites on bees that were saved, one loose find having been struck out."""
    frames = [
        simulate_capture(1, size=192, bees=3, mites_on_bees=2, loose_mites=12),
        simulate_capture(2, size=192, bees=3, mites_on_bees=1, loose_mites=0),
    ]
    page.get_by_role("button", name="Load a model").click()
    upload(page, "Model file", model_file)
    expect(page.get_by_text("Counting with mites.beepy")).to_be_visible()
    page.keyboard.press("Escape")
    files = [saved(folder / f"frame{n}.npy", frame, 3000) for n, frame in enumerate(frames)]
    upload(page, "Captures of one colony", *files)
    unfold(page, "Mark a white target")
    expect(page.get_by_test_id("stAlert")).to_have_count(2)
    settle(page)
    Painter(page, (192, 192)).drag((1, 1), (6, 6))
    card = page.locator(".answer")
    # Three bees with twelve loose mites are unclear, until the second frame settles it.
    expect(card).to_contain_text("Is this a sample of bees, or of debris?")
    page.get_by_role("button", name="Use this place in all captures").click()
    expect(card).to_contain_text("Mites: 3. Bees: 6. Loose mites, not in the rate: 12.")

    strikes = page.locator(".checker").get_by_role("button", name="Mite", exact=True)
    expect(strikes).to_have_count(12)
    page.get_by_test_id("stPagination").get_by_text("2", exact=True).click()
    expect(strikes).to_have_count(2)
    strikes.last.click()
    expect(strikes).to_have_count(1)
    expect(card).to_contain_text("Mites: 3. Bees: 6. Loose mites, not in the rate: 11.")
    save_to(page, "alder", member="First member")
    return 3


def save_all_twice(page, records, folder):
    go_to(page, "Wings")
    names = {"alder": "carnica", "birch": "mellifera"}
    drop(page, *(write_csv(folder / f"{n}.csv", simulate(s, spread=0.3)) for n, s in names.items()))
    for _ in range(2):
        page.get_by_role("button", name="Save all 2 colonies").click()
        before = records.revision
        page.get_by_role("button", name="Save all", exact=True).click()
        expect(page.get_by_text("Saved 2 colonies")).to_be_visible()
        settle(page)
        assert records.revision != before
        assert sorted(entry.colony.name for entry in records.entries()) == ["alder", *names]
        page.get_by_role("button", name="Close").click()
        settle(page)


def print_a_namesake(page, folder):
    page.get_by_role("button", name="Save to a colony").click()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved to alder (First member)")).to_be_visible()
    page.keyboard.press("Escape")
    assert "First member" in pdf_text(download(page, "Download PDF")[1])
    page.get_by_role("button", name="Clear", exact=True).click()
    drop(page, write_csv(folder / "second" / "alder.csv", simulate("mellifera", spread=0.3)))
    expect(page.locator(".answer")).to_contain_text("alder · Share of lineage M")
    settle(page)
    assert "First member" not in pdf_text(download(page, "Download PDF")[1])
