"""The workbench, read by a designer who does not program."""

import re
import shutil
from pathlib import Path

import pytest
from designer import GAMES, IN_A_BROWSER, PATIENCE, Designer
from helpers import TOWN
from playwright.sync_api import expect
from workbench import Server

import simulator as sim

pytestmark = IN_A_BROWSER
CODE = re.compile(r"--[a-z]{3}|\bseed|\b(None|True|False|effort)\b|[a-z]_[a-z]|[a-z]=\d|\d\.\.\d")
CUT_OFF = """() => [...document.querySelectorAll("select, summary, label, h1, button")].filter((each) => {
    if (!each.checkVisibility() || each.matches(".skip")) return false;
    if (each.tagName !== "SELECT") return each.scrollWidth > each.clientWidth + 1 && each.clientWidth > 0;
    const pen = document.createElement("canvas").getContext("2d");
    pen.font = getComputedStyle(each).font;
    return [...each.options].some((option) => pen.measureText(option.text).width > each.clientWidth - 24);
}).map((each) => each.textContent)"""


def assert_readable(page):
    assert not CODE.search(text := page.locator("body").inner_text()), CODE.search(text)
    for width in (360, 1300):
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_function(f"() => document.documentElement.scrollWidth <= {width}", timeout=10_000)
        assert not page.evaluate(CUT_OFF)


@pytest.fixture
def opened(chromium, tmp_path):
    with Server(cwd=tmp_path) as server, chromium.new_context(viewport={"width": 1300, "height": 900}) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.goto(server.address)

        def open_game(button, game):
            page.get_by_role("button", name=button).click()
            page.get_by_label("Games to play").select_option(label=f"{GAMES:,}")
            return Designer(page, server, game)

        yield open_game


def test_a_switch_shows_its_difference_on_top_and_words_are_offered_and_taken(opened):
    designer = opened(re.compile("Pełny Kurnik A children's dice race"), "kurnik")
    page = designer.page
    page.get_by_role("switch", name="The fox").uncheck()
    designer.sees("change", change := sim.compare("kurnik", {"fox": "off"}, games=GAMES))
    expect(page.locator(".difference b").first).to_have_text(f"{change['turns_mean']:+.1f}")
    expect(page.locator(".difference").first).to_be_in_viewport()
    expect(page.locator("#mechanics .finding").first).to_be_visible()
    text = page.locator("main").inner_text()
    assert text.count("Minutes are an estimate") == text.count("Figures hold to their") == 1
    assert "as it is" not in page.locator("#change").inner_text()
    assert_readable(page)
    page.emulate_media(color_scheme="dark")
    assert page.locator("#answer").evaluate("card => getComputedStyle(card).backgroundColor") == "rgb(30, 36, 41)"

    page.get_by_role("switch", name="The fox").check()
    page.locator("#set-hen_price").fill("0")
    expect(page.locator("#troubles")).to_contain_text("“Chickens paid for a hen” must be a whole number")
    designer.click("Undo: Chickens paid for a hen")
    designer.click("Sweep: Careless play")
    page.get_by_label("Values to try").fill("10%, 20%")
    designer.click("Sweep")
    designer.sees("sweep", sim.sweep("kurnik", {"mistakes": [0.1, 0.2]}, games=GAMES))
    designer.click("Sweep: What the fox takes")
    for offered in page.locator("#sweep .words input").all()[1:-1]:
        offered.uncheck()
    expect(page.locator("#sweep").get_by_role("checkbox", name="no fox")).to_be_checked()
    designer.click("Sweep")
    designer.sees("sweep", sim.sweep("kurnik", {"fox": "one_for_one,off"}, games=GAMES))
    assert_readable(page)


def test_tune_tells_todays_value_confirms_and_leads_to_the_download(designer):
    page, run = designer.page, sim.run(designer.game, games=GAMES)
    designer.tab("Sheet")
    wins = f"{run['role_win_rate']['Flash']:.1%}"
    expect(page.get_by_role("row", name="Flash").locator(".figure")).to_contain_text(wins)
    designer.tab("Tune")
    expect(page.locator("#tune")).to_contain_text(f"Average length in turns now {run['turns_mean']:.1f}")
    page.get_by_label("Average length in turns, at most").fill("soon")
    expect(page.locator("#tune")).to_contain_text("“soon” is no number.")
    page.get_by_label("Average length in turns, at most").fill("6,5")
    page.get_by_label("Share of games with a shared win (%), at most").fill("50%")
    page.get_by_role("checkbox", name="Steps to the finish").check()
    designer.click("Search")
    designer.click("Apply this fix")
    goal = page.locator("#set-goal").input_value()
    expect(page.locator(".applied")).to_contain_text(f"Applied. Steps to the finish: {goal}.")
    assert_readable(page)
    study = designer.download("The study (.toml)")
    assert sim.check(study).ok and sim.run(study)["turns_mean"] < 6.5 < run["turns_mean"]


def test_watch_tells_why_and_the_later_questions_have_their_place(designer):
    page, game = designer.page, designer.game
    designer.tab("Watch")
    designer.click("The longest")
    replay = sim.replay(game, "longest", games=GAMES)
    stuck = sum(dice == [1] for dice in replay.table.dice)
    expect(page.locator(".events")).to_contain_text(f"{stuck} turns in the mud, where")
    points = replay.table[replay.table.turning_point != ""]
    told = [f"Turn {point.turn}: {point.turning_point}." for point in points.itertuples()]
    expect(page.locator(".why button")).to_have_text(told)
    designer.click(told[-1])
    expect(page.locator(".story li").last).to_contain_text(f"Turning point: {points.turning_point.iloc[-1]}")
    expect(page.locator(".story li").last.locator("svg.die circle")).to_have_count(points.dice.iloc[-1][0])

    designer.tab("How it plays")
    expect(page.locator("#playtests")).to_contain_text("There is no other spreadsheet")
    (game.parent / "log.csv").write_text("turns,minutes\n9,3\n7,x\n")
    designer.click("Look for logs again")
    designer.click("Check the log")
    expect(page.locator("#playtests .problem")).to_contain_text("log.csv, row 3")
    designer.tab("Explore")
    designer.click("Look at the set-ups")
    expect(page.locator("#setups .finding")).to_contain_text("set-ups")


def test_a_sheet_has_worths_and_words_and_play_has_cards(tmp_path, opened):
    for file in Path(TOWN).parent.glob("town*"):
        shutil.copy(file, tmp_path)
    designer = opened("Tierarzt", "tierarzt")
    page = designer.page
    designer.tab("Play")
    expect(page.locator("#playing")).to_contain_text("A star is a joker")
    designer.click("New game")
    top = sim.replay("tierarzt", 0, quick=True).table.text[0]
    animal, medicines = re.match(r"sees the (\w+) \(([^)]*)\)", top).groups()
    expect(page.locator(".felt .piece").first).to_have_text(animal + medicines.replace(" + ", ""))
    designer.click("no")
    dice = re.search(r"rolls, and has ([^;]*)", top)[1].split(", ")
    expect(page.locator(".options .die")).to_have_text(dice)
    assert_readable(page)

    designer.click("Other game")
    designer = opened("town.py", tmp_path / "town.py")
    designer.pick("bot-1", "random")
    designer.tab("Play")
    designer.click("New game")
    expect(page.locator(".felt .back")).to_contain_text("face down")
    expect(page.locator(".options .piece").first).to_contain_text("cost")
    assert_readable(page)
    page.get_by_label("Games to play").select_option(label="10,000")
    designer.tab("Sheet")
    designer.click("Measure each card's worth")
    table = sim.choices(designer.game, strategy="random", games=10_000).table
    worth = table[(table.metric == "worth") & (table.option == "Chapel")].iloc[0]
    cells = page.get_by_role("row", name="Chapel").locator(".figure")
    expect(cells).to_contain_text([f"{100 * worth.value:+.1f}", worth.verdict])
    page.set_viewport_size({"width": 1300, "height": 500})
    page.locator(".sheet").scroll_into_view_if_needed()
    page.locator(".sheet").evaluate("sheet => sheet.scrollTo(0, 9999)")
    sheet, heading = (page.locator(each).first.bounding_box() for each in (".sheet", ".sheet th"))
    assert page.locator(".sheet").evaluate("sheet => sheet.scrollTop") > 0 and abs(sheet["y"] - heading["y"]) < 2
