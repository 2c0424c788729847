"""The web page, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.external

SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"


@pytest.fixture(scope="module")
def browser():
    assert shutil.which("chromium"), "Install Chromium."
    with sync_playwright() as playwright:
        flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def visit(browser):
    """Afterwards, no script has failed or been injected, and nothing was loaded from elsewhere."""
    page, faults, addresses = browser.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: addresses.append(request.url))

    def open_page(client, path="/"):
        page.goto(f"{client.base_url}{path}")
        return page

    yield open_page
    assert (faults, page.evaluate("window.ran")) == ([], None)
    assert all(address.startswith("http://127.0.0.1:") for address in addresses)
    page.close()


def test_edits_are_accepted_and_rejected_by_keyboard(visit, client):
    page = visit(client)
    page.fill("#text", f"🙂🙂 She go home. {SCRIPT} We planted three tree. He have it.")
    expect(page.locator("mark")).to_have_text(["go", "tree", "have"])
    expect(page.locator("#edits li").first).to_contain_text("80% sure")
    for key in ("Tab", "Tab", "Enter", "Tab", "Enter", "Shift+Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#text")).to_have_value(
        f"🙂🙂 She goes home. {SCRIPT} We planted three tree. He has it."
    )
    expect(page.locator("#text")).to_be_focused()
    page.keyboard.press("Control+z")
    expect(page.locator("mark")).to_have_text(["have"])  # and the rejected one stays away


def test_the_threshold_moves_and_two_checkpoints_are_compared(visit, runs, train_dictionary, serve):
    weak = train_dictionary(settings={"dictionary.learns": 0})
    page = visit(serve())
    page.fill("#text", "She go home.")
    page.select_option("#other", weak.checkpoint)
    expect(page.locator("#comparison p")).to_have_text(["She gogoes home.", "She go home."])
    page.press("#threshold", "End")
    expect(page.locator("#status")).to_have_text("No edits")
    expect(page.locator("#threshold-value")).to_have_text("1.00")


def test_nothing_is_checked_while_an_input_method_composes_on_a_narrow_screen(visit, client):
    page, sent = visit(client), []
    page.set_viewport_size({"width": 320, "height": 600})
    expect(page.locator("#threshold-value")).not_to_be_empty()
    page.on("request", lambda request: sent.append(request.post_data_json["text"]))
    page.focus("#text")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send(
        "Input.imeSetComposition", {"text": "wo men", "selectionStart": 6, "selectionEnd": 6}
    )
    page.wait_for_timeout(700)
    keyboard.send("Input.insertText", {"text": "我门去公园。"})
    expect(page.locator("mark")).to_have_text(["门"])
    assert sent == ["我门去公园。"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.get_by_role("button", name="Accept").click()
    expect(page.locator("#text")).to_have_value("我们去公园。")


def test_the_registry_has_a_leaderboard_lineage_and_charts(visit, train_dictionary, serve):
    run = train_dictionary(method="csa", name=SCRIPT, settings={"dictionary.learns": 1})
    page = visit(serve(), "/#registry")
    expect(page.locator("tbody tr")).to_have_count(len(run.cycles))
    expect(page.locator("tbody tr").first).to_contain_text(SCRIPT)
    expect(page.get_by_role("heading", name=f"Run {SCRIPT}")).to_be_visible()
    expect(page.locator("figure").first.locator("circle")).to_have_count(len(run.cycles))
    page.locator(".family button").first.press("Enter")
    expect(
        page.get_by_role("heading", name=f"Lineage of {run.cycles[0].checkpoint}")
    ).to_be_focused()


def test_it_asks_for_the_token_and_documents_the_api(visit, runs, serve):
    client = serve(token="a token that is long enough")
    page = visit(client)
    page.fill("#token", "a token that is long enough")
    page.keyboard.press("Enter")
    page.fill("#text", "She go.")
    expect(page.locator("mark")).to_have_text(["go"])
    expect(visit(client, "/docs").get_by_role("heading", name="POST /v1/correct")).to_be_visible()
