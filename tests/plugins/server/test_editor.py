"""Deciding edits on the web page, in Chromium and in Firefox."""

import subprocess

import pytest
from playwright.sync_api import expect

from support.serving import SCRIPT, checked, point_at, until

pytestmark = pytest.mark.external

ESSAY = (
    "She go home.\n" + "It is a fine day, and we are out.\n" * 80 + "We planted three tree here.\n"
)


@pytest.fixture(params=["chromium", "firefox-esr"])
def browser(request, launch):
    return launch(request.param)


@pytest.fixture
def page(visit, client):
    checked(page := visit(client))
    return page


@pytest.fixture
def double_click(page, browser, screen):
    def by_xdotool(x, y):
        left, top = page.evaluate("[mozInnerScreenX, mozInnerScreenY]")
        page.evaluate("clicks = 0; addEventListener('mouseup', (e) => clicks = e.detail, true)")
        command = f"xdotool mousemove {left + x:.0f} {top + y:.0f} sleep 0.6 click --repeat 2 1"
        subprocess.run(command.split(), env=screen, check=True)
        until(lambda: page.evaluate("clicks") == 2)

    return page.mouse.dblclick if browser.browser_type.name == "chromium" else by_xdotool


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def type_at(page, offset, text):
    page.eval_on_selector(
        "#text", "(area, at) => { area.focus(); area.setSelectionRange(at, at); }", offset
    )
    page.keyboard.type(text)


def has_text(page, text):
    expect(page.locator("#text")).to_have_value(text)


def test_edits_are_decided_by_keyboard_and_a_further_enter_does_nothing(page):
    page.fill("#text", f"🙂🙂 She go home. {SCRIPT} We planted three tree. He have it.")
    checked(page, ["go", "tree", "have"])
    press(page, "F8")
    expect(page.locator("#card")).to_contain_text("80% sure · 1 of 3")
    press(page, "ArrowDown", "ArrowUp", "Enter", "Delete", "Enter", "Enter")
    checked(page, [])
    has_text(page, f"🙂🙂 She goes home. {SCRIPT} We planted three tree. He has it.")


def test_the_text_and_its_rejections_stay_until_they_are_cleared(page, visit, client):
    page.fill("#text", "She go home. We planted three tree.")
    checked(page, ["go", "tree"])
    press(page, "F8", "Delete")
    page.reload()
    checked(page, ["tree"])
    page.get_by_role("link", name="API").click()
    page.get_by_role("link", name="Correct").click()
    checked(page, ["tree"])
    page.click("#clear")
    assert page.evaluate("JSON.stringify([localStorage, sessionStorage])").count("go home") == 0
    page.click("#undo")
    checked(page, ["tree"])


def test_two_tabs_keep_their_own_texts(page):
    page.fill("#text", "The first.")
    (other := page.context.new_page()).goto(page.url)
    has_text(other, "The first.")
    other.fill("#text", "The second.")
    page.reload()
    has_text(page, "The first.")


def test_a_rejection_follows_its_place_through_other_edits(page):
    page.fill("#text", "我门明天去公园。他很高心。")
    checked(page, ["门", "心"])
    press(page, "Shift+F8", "Delete", "F8", "Enter")
    type_at(page, 13, "ok")
    type_at(page, 0, "A ")
    checked(page, [])
    page.click("#accept-all", force=True)
    has_text(page, "A 我们明天去公园。他很高心。ok")


def test_a_rejection_is_of_one_place_and_not_of_its_twin(page):
    page.fill("#text", "She go home. She go home. ")
    checked(page, ["go", "go"])
    press(page, "F8", "Delete")
    type_at(page, 26, " ")
    checked(page, ["go"])
    type_at(page, 0, "She go home. ")
    checked(page, ["go", "go"])
    page.click("#accept-all")
    has_text(page, "She goes home. She go home. She goes home.  ")


@pytest.mark.parametrize("width", [1000, 340])
def test_the_card_stands_at_its_word_and_a_double_click_selects_that_word(
    page, double_click, width
):
    page.set_viewport_size({"width": width, "height": 600})
    page.fill("#text", ESSAY)
    checked(page, ["go", "tree"])
    page.evaluate("scrollTo(0, 0)")
    press(page, "Shift+F8")
    mark, card = page.locator("#marks mark").last, page.locator("#card")
    expect(card).to_be_in_viewport(ratio=0.99)
    assert 0 < card.bounding_box()["y"] - mark.bounding_box()["y"] < 50
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    press(page, "Escape")
    double_click(*point_at(mark))
    page.keyboard.type("oaks")
    has_text(page, ESSAY.replace("tree ", "oaks "))


def test_a_double_click_on_accept_is_one_decision(page, double_click):
    page.fill("#text", "She go home.\nShe go out.\nShe go up.")
    checked(page, ["go"] * 3)
    page.mouse.click(*point_at(page.locator("#marks mark").first))
    x, y = point_at(page.locator("#accept"))
    double_click(x, y + 10)
    checked(page, ["go"] * 2)
    page.fill("#text", "She go go.")
    checked(page, ["go"] * 2)
    press(page, "F8")
    box = page.locator("#accept").bounding_box()
    double_click(box["x"] + 60, box["y"] + 10)  # The next card's button is under the pointer too.
    has_text(page, "She goes go.")


def test_undo_takes_back_a_word_an_accept_or_a_reject(page):
    page.fill("#text", "She go home. He have it.")
    checked(page, ["go", "have"])
    press(page, "F8", "Enter", "Delete")
    checked(page, [])
    type_at(page, 26, " And four more words")
    press(page, "Control+z")
    has_text(page, "She goes home. He have it. And four more ")
    press(page, *["Control+z"] * 5)
    has_text(page, "She goes home. He have it.")
    checked(page, ["have"])
    press(page, "Control+z")
    checked(page, ["go", "have"])
    press(page, "Control+Shift+z")
    has_text(page, "She goes home. He have it.")


def test_the_edits_follow_the_slider_despite_an_accept_before_the_answer(page, gate):
    page.fill("#text", "She go home. He have it.")
    checked(page, ["go", "have"])
    gate.close()
    page.press("#threshold", "End")
    until(lambda: gate.batches)
    press(page, "F8", "Enter")
    gate.set()
    checked(page, [])
    has_text(page, "She goes home. He have it.")
    expect(page.locator("#answered")).to_contain_text("at 1.00")


def test_a_late_answer_never_replaces_a_newer_one(page):
    page.evaluate(
        """() => {
          const send = fetch;
          window.fetch = async (path, options) => {
            const response = await send(path, { ...options, signal: null });
            if (options.body?.includes("She go")) await new Promise((go) => window.release = go);
            return response;
          };
        }"""
    )
    page.fill("#text", "She go home.")
    until(lambda: page.evaluate("Boolean(window.release)"))
    page.fill("#text", "Now he have it.")
    checked(page, ["have"])
    page.evaluate("() => { release(); return new Promise((go) => setTimeout(go, 200)); }")
    checked(page, ["have"])


def test_copy_takes_the_text_with_its_accepted_edits(page):
    page.fill("#text", "She go home.")
    checked(page, ["go"])
    page.click("#accept-all")
    page.click("#copy")
    expect(page.locator("#copy")).to_have_text("Copied")
    page.click("#clear")
    page.press("#text", "Control+v")
    has_text(page, "She goes home.")
