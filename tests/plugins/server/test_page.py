"""The web page's messages, comparison and Registry view, in Chromium."""

import pytest
from playwright.sync_api import expect

from gecp_registry import Registry
from support.serving import SCRIPT, TOKEN, checked, point_at

pytestmark = pytest.mark.external


def says(page, message):
    expect(page.locator("#top").get_by_text(message)).to_be_in_viewport()


def test_a_comparison_marks_counts_and_visits_the_differences(visit, runs, train_dictionary, serve):
    other = train_dictionary(
        settings={"dictionary": {"knows": {"go": "goes", "tree": "oaks", "is": "was"}, "learns": 0}}
    )
    page = visit(serve(), f"/#correct?checkpoint={runs['en'].checkpoint}")
    page.fill("#text", "She go home.\n" * 90 + "He have one or three tree. It is late.")
    page.select_option("#other", other.checkpoint)
    expect(page.locator("#status")).to_have_text("4 differences, and 90 shared")
    expect(page.locator("#editor mark.A")).to_have_text(["have", "tree"])
    expect(page.locator("#editor mark.B")).to_have_text(["tree", "is"])
    page.reload()
    checked(page)
    for _ in range(3):
        page.click("#next")
    expect(page.locator("#card")).to_contain_text("Only B suggests this. A suggests treetrees")
    expect(page.locator("#card")).to_be_in_viewport()
    page.click("#accept")
    says(page, "2 differences")


def test_nothing_is_checked_while_an_input_method_composes(visit, client):
    page, sent = visit(client), []
    checked(page)
    page.on("request", lambda r: r.post_data and sent.append(r.post_data_json["text"]))
    page.focus("#text")
    keyboard = page.context.new_cdp_session(page)
    for draft in ("wo", "wo men"):
        ends = {"selectionStart": len(draft), "selectionEnd": len(draft)}
        keyboard.send("Input.imeSetComposition", {"text": draft, **ends})
    page.wait_for_timeout(700)
    keyboard.send("Input.insertText", {"text": "我门去公园。"})
    checked(page, ["门"])
    assert sent == ["我门去公园。"]
    page.mouse.click(*point_at(page.locator("#marks mark")))
    page.click("#accept")
    for text in ("我们去公园。", "我门去公园。", ""):
        expect(page.locator("#text")).to_have_value(text)
        page.keyboard.press("Control+z")


def test_a_limit_and_a_stopped_server_get_a_message_in_view(visit, runs, serve):
    page = visit(client := serve(max_text=2000))
    page.fill("#text", "She go.\n" * 300)
    page.keyboard.press("End")
    says(page, "the limit is 2,000")
    says(page, "Not checked")
    page.fill("#text", "She go.\n" * 200)
    checked(page)
    expect(page.locator("#notices")).to_be_empty()
    client.stop()
    page.keyboard.type("x")
    says(page, "cannot be reached")
    says(page, "Try again")


def test_the_page_names_the_checkpoint_that_answers(visit, runs, train_dictionary, serve):
    weak, broken = (train_dictionary(settings={"dictionary.learns": n}) for n in (0, 1))
    (broken.path / "table.json").write_text("{}")
    Registry().set_alias("production", first := runs["en"].checkpoint)
    page = visit(serve(refresh_seconds=0.05))
    page.fill("#text", "She go home.")
    says(page, f"by {first}")
    Registry().set_alias("production", weak.checkpoint)
    says(page, f"{weak.checkpoint} now answers in place of {first}")
    checked(page, [])
    Registry().set_alias("production", broken.checkpoint)
    says(page, f"production ({broken.checkpoint}) cannot be loaded, so {weak.checkpoint} still")
    page.click("#to-registry")
    page.select_option("#benchmark", "#registry?benchmark=1&lang=en")
    expect(page.locator("tr", has_text=broken.checkpoint)).to_contain_text(
        "production (not served)"
    )
    expect(page.locator("tr", has_text=weak.checkpoint)).to_contain_text("serving")


def test_a_checkpoint_of_another_language_gets_a_warning(visit, client, runs):
    page = visit(client)
    page.fill("#text", "She go home.")
    page.select_option("#checkpoint", runs["zh"].checkpoint)
    says(page, "seems to be in another language")
    page.fill("#text", "我门用 Python。")
    checked(page, ["门"])
    expect(page.locator("#notices")).to_be_empty()


def test_an_empty_registry_says_how_to_get_a_model(visit, serve, train_dictionary):
    page = visit(serve(refresh_seconds=0.05))
    page.fill("#text", "She go home.")
    says(page, "gecp train --lang en")
    says(page, "gecp models")
    train_dictionary()
    says(page, "1 edit")


def test_the_registry_keeps_its_place_and_leads_to_correct(
    visit, database, train_dictionary, serve
):
    run = train_dictionary(method="csa", name=SCRIPT, settings={"dictionary.learns": 1})
    page, base = visit(serve(), "/#registry"), run.cycles[0].checkpoint
    expect(page.locator("tbody tr")).to_have_count(len(run.cycles))
    expect(page.locator("tbody tr").first).to_contain_text(SCRIPT)
    expect(page.get_by_role("heading", name=f"Run {SCRIPT}")).to_be_visible()
    expect(page.locator("figure").first.locator("circle")).to_have_count(len(run.cycles))
    page.locator(".family a").first.press("Enter")
    heading = page.get_by_role("heading", name=f"Lineage of {base}")
    expect(heading).to_be_focused()
    page.reload()
    page.locator("#details").get_by_role("link", name=f"Correct with {base}").click()
    says(page, f"by {base}")
    page.click("#to-registry")
    expect(heading).to_be_visible()


def test_a_table_never_stands_under_another_benchmarks_name(visit, runs, serve):
    page, held = visit(client := serve(), "/#registry?benchmark=1&lang=en"), []
    table = page.locator("#leaderboard")
    expect(table).to_contain_text(runs["en"].checkpoint)
    chinese = page.locator("#benchmark option", has_text="zh:").first.get_attribute("value")
    page.route("**/leaderboard?*lang=zh", lambda route: held.append(route))
    page.select_option("#benchmark", chinese)
    expect(page.locator("#registry-view")).not_to_contain_text(runs["en"].checkpoint)
    page.go_back()
    expect(table).to_contain_text(runs["en"].checkpoint)
    page.unroute_all(behavior="ignoreErrors")
    client.stop()
    page.select_option("#benchmark", chinese)
    says(page, "cannot be reached")
    expect(table).to_have_text("Not loaded.")


def test_a_wrong_token_is_named_and_the_right_one_checks_the_text(visit, runs, serve):
    page = visit(client := serve(token=TOKEN))
    page.fill("#text", "She go.")
    says(page, "needs its token")
    for wrong in ("wrong", "错误的令牌"):
        page.fill("#token", wrong)
        page.keyboard.press("Enter")
        says(page, "Wrong token")
        page.reload()
        says(page, "Wrong token")
        expect(page.locator("#notices")).to_be_empty()
    page.fill("#token", TOKEN)
    page.keyboard.press("Enter")
    checked(page, ["go"])
    expect(page.locator("#login")).to_be_hidden()
    expect(visit(client, "/docs").get_by_role("heading", name="POST /v1/correct")).to_be_visible()
