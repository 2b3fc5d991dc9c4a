"""A member at the apiary: the signal comes and goes, and the phone drops a page that has slept."""

from functools import partial
from hashlib import sha256

import pytest
from playwright.sync_api import expect

from beepy.demo import draw_board
from beepy.records import Colony, Records
from tests.dashboard.checking import give_photos
from tests.dashboard.driving import PHONE, go_to, lose_signal, settle, text_file, upload
from tests.wings.colonies import simulate, write_csv

_SLEEP = """Object.defineProperty(document, "hidden", {value: true});
document.dispatchEvent(new Event("visibilitychange"))"""


@pytest.fixture
def member(visit, shared_server):
    records = Records(shared_server.home / "records.sqlite")
    records.add_all((Colony(name, member="Member A"), None) for name in ("Alder", "Birch"))
    return partial(visit, shared_server.link("Member A"), on=shared_server, size=PHONE)


def test_files_go_on_by_themselves_and_arrive_together(member, shared_server, tmp_path):
    files = [write_csv(tmp_path / f"M7-{n}.csv", simulate("carnica", seed=n)) for n in (1, 2)]
    page, second = member(), []
    go_to(page, "Wings")
    page.route("**/upload?*at=1*", lambda route: second.append(route), times=1)
    with lose_signal(page, settled=False):  # As when the camera's app had the screen.
        upload(page, "Scans of wings", *files)
        expect(page.get_by_text("Sending M7-1.csv (1/2)")).to_be_visible()
    expect(page.get_by_text("Sending M7-2.csv (2/2)")).to_be_visible()
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    expect(other_tab.get_by_text("2400 dpi")).to_be_visible()  # Half a colony gets no verdict.
    other_tab.close()

    shared_server.restart()  # The first file is lost with it, and is sent again.
    second[0].abort()
    expect(page.locator(".answer")).to_contain_text("The 40 wings")
    expect(page.get_by_text("Sending")).to_be_hidden()

    with (large := tmp_path / "film.tif").open("wb") as file:
        file.truncate(257 << 20)
    upload(page, "Scans of wings", large)
    expect(page.get_by_text("film.tif is larger than 256 MiB")).to_be_visible()
    with lose_signal(page):
        upload(page, "Scans of wings", text_file("slip.csv", "a"))
        page.get_by_role("button", name="Cancel").click()
    assert not [*shared_server.scratch.rglob("slip.csv"), *shared_server.scratch.rglob("*.part")]


def test_what_is_typed_outlives_the_page_and_is_saved_once(member, shared_server):
    page = member()
    page.get_by_role("button", name="Enter a count").last.click()
    page.get_by_label("Mites", exact=True).fill("7")
    page.get_by_label("Note").fill("Still typing")
    page.evaluate(_SLEEP)
    settle(page)
    page.reload()
    expect(page.get_by_label("Note")).to_have_value("Still typing")
    bees, save = page.get_by_label("Bees", exact=True), page.get_by_role("button", name="Save")
    bees.fill("0")
    save.click()  # A number that is out of range is not saved as the last good one.
    expect(bees).to_be_focused()
    bees.fill("250")
    save.click()
    expect(page.get_by_text("Saved 7 mites on 250 bees to Birch")).to_be_visible()
    settle(page)
    page.reload()
    expect(page.get_by_label("Mites", exact=True)).to_have_value("")
    (entry,) = Records(shared_server.home / "records.sqlite").entries()
    assert entry.result.note == "Still typing"


def test_one_colonys_sample_is_never_taken_for_the_next_ones(member, shared_server, tmp_path):
    def set_out(errand, index):
        go_to(page, "Colonies")
        page.get_by_role("button", name=errand).nth(index).click()

    draw_board(3, size=(600, 400)).save(tmp_path / "board.jpg")
    page = member()
    badge, card = page.locator(".stMarkdownBadge"), page.locator(".answer")
    set_out("Count a board", 0)
    give_photos(page, tmp_path / "board.jpg")
    set_out("Count a board", 1)
    expect(page.get_by_role("dialog")).to_contain_text("Alder")
    page.get_by_role("button", name="Go on with it").click()
    expect(page.get_by_text("More photos of this board")).to_be_visible()
    expect(badge).to_contain_text("Alder")
    set_out("Count a board", 1)
    page.get_by_role("button", name="Discard it").click()
    expect(page.get_by_text("Photos of one board")).to_be_visible()
    expect(badge).to_contain_text("Birch")

    late = []  # A board that is still on its way is not the next colony's either.
    page.route("**/upload?*at=1*", lambda route: late.append(route), times=1)
    upload(page, "Photos of one board", *[tmp_path / "board.jpg"] * 2)
    expect(page.get_by_text("Sending board.jpg (2/2)")).to_be_visible()
    page.go_back()
    page.get_by_role("button", name="Count a board").first.click()
    page.get_by_role("button", name="Discard it").click()
    expect(badge).to_contain_text("Alder")
    late[0].continue_()
    settle(page)
    expect(page.get_by_text("Photos of one board")).to_be_visible()
    expect(card).to_have_count(0)

    set_out("Send wings", 0)
    upload(page, "Scans of wings", write_csv(tmp_path / "scan.csv", simulate("carnica")))
    expect(card).to_contain_text("The 20 wings")
    set_out("Send wings", 1)
    expect(page.get_by_role("button", name="Bring back the file")).to_be_visible()
    expect(card).to_have_count(0)

    page.route("**/upload?*at=1*", lambda route: late.append(route), times=1)
    scans = [
        write_csv(tmp_path / f"{bee}.csv", simulate(bee)) for bee in ("mellifera", "ligustica")
    ]
    (blocked := tmp_path / "blocked.csv").write_text("A file lies where its folder should go.")
    (stored, *_) = shared_server.scratch.rglob("scan.csv")
    (stored.parents[1] / sha256(blocked.read_bytes()).hexdigest()[:24]).touch()
    upload(page, "Scans of wings", *scans, blocked)
    expect(page.get_by_text("Sending ligustica.csv (2/3)")).to_be_visible()
    page.go_back()
    page.get_by_role("button", name="Send wings").first.click()
    expect(page.get_by_text("Scans of wings, or landmark files")).to_be_visible()
    late[1].continue_()
    expect(page.get_by_role("button", name="Bring back 3 files")).to_be_visible()
    expect(page.get_by_text("A file could not be read or written")).to_be_visible()
    expect(card).to_have_count(0)


def test_streamlits_own_words_are_translated(member):
    page = member(locale="de")
    page.get_by_role("tab", name="Behandlungen").click()
    expect(page.get_by_test_id("stDateInput").last).to_contain_text("TT.MM.JJJJ")
    page.get_by_role("combobox").fill("Eiche")
    expect(page.get_by_role("listbox")).to_have_text("Nichts gefunden")
