"""The workbench in a real browser."""

import csv
import json
import re
import shlex
import tomllib

import pypdf
import xlsxwriter
from designer import GAMES, IN_A_BROWSER, PATIENCE, Designer
from helpers import fairdice
from office import values_in
from playwright.sync_api import expect
from workbench import DUEL, HORSES, Server, duel_in

import simulator as sim

pytestmark = IN_A_BROWSER
WAITS_FOR_GO = """
import os, sys, time
while "--background" in sys.orig_argv and not os.path.exists("go"):
    time.sleep(0.1)
"""


def test_rules_are_changed_marked_and_undone(designer):
    page = designer.page
    designer.sees_run()
    page.get_by_role("slider", name="Steps to the finish").press("ArrowRight")
    page.get_by_role("combobox", name="Whether a 1 stops the horse").select_option(label="no")
    designer.slide("players", 3)
    page.get_by_label("A bot for each seat").check()
    designer.pick("bot-2", "random")
    page.locator("#set-mistakes").fill("0.25")
    designer.tab("Sheet")
    page.get_by_label("Pace of Flash", exact=True).fill("5")
    expect(page.locator("td.changed")).to_contain_text("was 2")
    expect(page.locator(".grid")).to_contain_text("<img src=x onerror=alert(1)>")
    designer.tab("Answers")
    table = {"players": 3, "strategy": "steady,random,steady", "mistakes": 0.25}
    designer.sees_run(rules={"goal": 21, "mud": False, "horses.flash.pace": 5}, **table)
    expect(page.locator(".changes")).to_contain_text("Steps to the finish: 20 → 21")

    designer.click("Changed. Back to 20")
    designer.sees_run(rules={"mud": False, "horses.flash.pace": 5}, **table)
    designer.click("Back to the printed rules")
    expect(page.locator(".changes")).to_have_text("These are the printed rules.")
    designer.click("Undo")
    designer.sees_run(rules={"mud": False, "horses.flash.pace": 5}, **table)

    designer.slide("goal", 13)
    expect(page.locator("#troubles")).to_contain_text("13 brings bad luck")
    expect(page.locator("#answer .old")).to_be_visible()
    page.set_viewport_size({"width": 360, "height": 700})
    for name in ("Rules", "Answers", "Sheet", "Explore", "How it plays", "Tune", "Watch", "Play", "Take along"):
        designer.tab(name)
        expect(page.locator("nav [aria-current]")).to_have_text(name)
        page.wait_for_function("() => document.documentElement.scrollWidth <= 360", timeout=10_000)


SHOP = """
from dataclasses import dataclass
from simulator import *
@dataclass(frozen=True)
class Card:
    name: str
    cost: int
    points: int
    tier: str
class Options(Rules):
    cards = Table(Card, "cards.xlsx")
class Solo(Player):
    score = Count()
class Shop(Game):
    rules = Options()
    players = Seats(Solo, min=1, max=1)
    def turn(self, me):
        me.score = self.rules.cards["Farm"].points
        self.end()
"""


def test_formulas_follow_an_edited_cell_on_the_page_in_the_answer_and_in_the_download(chromium, tmp_path):
    (tmp_path / "shop.py").write_text(SHOP)
    with xlsxwriter.Workbook(tmp_path / "cards.xlsx") as book:
        sheet = book.add_worksheet("Cards")
        sheet.write_row("A1", ["Name", "Cost", "Points", "Tier"])
        for line, (name, cost) in enumerate([("Farm", 2), ("Mine", 3)], 2):
            sheet.write_row(f"A{line}", [name, cost])
            sheet.write_formula(f"C{line}", f"=2*B{line}+1", None, 2 * cost + 1)
            sheet.write_formula(f"D{line}", f'=IF(B{line}>4,"dear","cheap")', None, "cheap")
    with Server("shop.py", cwd=tmp_path) as server, chromium.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.goto(server.address)
        designer = Designer(page, server, tmp_path / "shop.py")
        designer.tab("Sheet")
        page.get_by_label("Cost of Farm", exact=True).fill("8")
        expect(page.get_by_label("Points of Farm", exact=True)).to_have_value("17")
        expect(page.get_by_label("Tier of Farm", exact=True)).to_have_value("dear")
        expect(page.locator("td.changed")).to_have_text(
            [" was 2", " by its formula; was 5", " by its formula; was cheap"]
        )
        expect(page.locator(".changes")).not_to_contain_text("Points")
        designer.tab("Answers")
        expect(page.locator("#answer .dated:not(.old) .finding")).to_contain_text("The mean score is 17")
        designer.tab("Take along")
        assert values_in(designer.download("The changed sheet"))["Cards"][1] == ["Farm", 8, 17, "dear"]


def test_the_answers_are_those_of_the_commands(designer):
    page, game = designer.page, designer.game
    designer.sees("mechanics", sim.impact(game, games=GAMES))
    designer.click("Make these rules the baseline")
    page.evaluate("""async () => {
        const slider = document.getElementById("slide-goal");
        for (let step = 1; step <= 200; step++) {
            slider.value = step < 200 ? 10 + (step % 25) : 37;
            slider.dispatchEvent(new Event("input", { bubbles: true }));
            await new Promise((done) => setTimeout(done, 2));
        }
    }""")
    settings = {"games": GAMES, "rules": {"goal": 37}}
    designer.sees_run(rules={"goal": 37})
    designer.sees("change", sim.compare(game, {"goal": 37}, games=GAMES))
    expect(page.locator("#troubles")).to_be_empty()

    designer.click("Sweep: Steps to the finish")
    designer.sees("sweep", sim.sweep(game, {"goal": range(17, 58, 5)}, **settings))
    expect(page.locator("#sweep img").first).to_be_visible()
    designer.pick("bot-1", "random")  # Or a bot would first learn the game.
    settings["strategy"] = "random"
    designer.click("Rank them")
    designer.sees("choices", sim.choices(game, **settings))
    designer.click("Play each pair")
    designer.sees("matchups", sim.matchups(game, players=2, **settings))

    designer.tab("Tune")
    page.get_by_label("Average length in turns, at most").fill("10")
    page.get_by_role("checkbox", name="Steps to the finish").check()
    page.get_by_label("Values for: Steps").fill("15 to 30")
    designer.click("Search")
    designer.click("Apply this fix")
    tuned = sim.tune(game, {"goal": "15..30"}, max={"turns_mean": 10}, **settings)
    expect(page.locator("#set-goal")).to_have_value(str(tuned.table.goal[0]))


def test_learning_can_be_stopped_and_its_bot_gives_hints(designer):
    page = designer.page
    designer.tab("How it plays")
    designer.click("Teach a bot")
    page.locator("#learn").get_by_role("button", name="Stop").click()
    expect(page.locator("#learn .working, #learn .problem, #learn .finding")).to_have_count(0)
    designer.click("Teach a bot")
    expect(page.locator("#learn img")).to_be_visible()
    page.get_by_label("Games to play").select_option(label="10,000")
    designer.pick("bot-1", "learned novice, quick lesson")
    designer.tab("Answers")
    designer.slide("goal", 24)
    keeps = {"strategy": "learned:effort=0.1:level=novice:adapts=false", "rules": {"goal": 24}}
    designer.sees("answer", sim.run(designer.game, games=10_000, **keeps))
    expect(page.locator("footer")).to_contain_text("has not practised the changed rules")
    expect(page.locator("#answer .subject")).to_contain_text("all playing “learned novice, quick lesson”")
    designer.tab("Play")
    designer.click("New game")
    designer.click("Ask the learned bot")
    expect(page.locator(".hints button")).to_have_text([re.compile(r"3: \d+\.\d%"), re.compile(r"0: \d+\.\d%")])


def test_a_game_is_watched_and_played(designer):
    page = designer.page
    designer.tab("Watch")
    for label, kind in (("A typical game", "typical"), ("The shortest", "shortest"), ("The longest", "longest")):
        designer.click(label)
        designer.sees("watching", replay := sim.replay(designer.game, kind, games=GAMES, quick=True))
    designer.click("Next turn")
    expect(page.locator(".story li").last).to_contain_text(f"in seat 2. Rolls {replay.table.dice[1][0]}")

    designer.tab("Play")
    designer.click("New game")
    state = sim.replay(designer.game, 0, quick=True).table.state[0]
    expect(page.get_by_role("region", name="Seat 1")).to_contain_text(str(state["seat1_charm"]))
    assert str(state["seat2_charm"]) not in page.content()
    before = page.locator(".board").inner_text()
    designer.click("3")
    expect(page.locator(".story")).to_contain_text("chooses the steps to add: 3")
    designer.game.write_text(DUEL)
    designer.slide("goal", 21)
    expect(page.locator("#playing")).to_contain_text("The rules have changed")
    designer.click("Undo")
    designer.click("Take back my move")
    expect(page.locator(".board")).to_have_text(before, use_inner_text=True)
    designer.click("3")
    expect(page.locator(".story")).to_contain_text("chooses the steps to add: 3")
    page.get_by_role("button", name="0", exact=True).dispatch_event("click", {"detail": 2})  # A double-click's second.
    designer.click("Take back my move")
    expect(page.locator(".board")).to_have_text(before, use_inner_text=True)
    while page.locator(".options").count():  # By keyboard.
        story = page.locator(".story").text_content()
        page.locator(".options button").last.press("Enter")
        expect(page.locator(".story")).not_to_have_text(story)
    expect(page.locator("#playing .finding")).to_contain_text("is won by seat")


def test_saved_files_refresh_the_page_and_their_faults_leave_it_standing(designer):
    page, game, troubles = designer.page, designer.game, designer.page.locator("#troubles")
    designer.sees_run()
    (game.parent / "horses.csv").write_text(HORSES.replace("Dobbin,0", "Dobbin,7"))
    designer.sees_run()
    last_good = page.locator("#answer .finding").inner_text()
    line = DUEL.split("\n").index("        die = self.roll()") + 1
    faults = {
        DUEL.replace("self.roll()", "self.roll(]"): f"duel.py, line {line}: closing parenthesis",
        DUEL.replace("self.roll()", "self.rol()"): f"duel.py, line {line}",
        f"import os\nos.abort()\n{DUEL}": "has ended, with signal",
        f"while True: pass\n{DUEL}": "duel.py, line 1: this has been running",
    }
    for source, message in faults.items():
        game.write_text(source)
        expect(troubles).to_contain_text(message)
        expect(page.locator("#answer .old .finding")).to_have_text(last_good)
    (game.parent / "draft").write_text(DUEL.replace("Option(20", "Option(30"))
    (game.parent / "draft").replace(game)  # As many editors save.
    designer.sees_run()
    expect(page.locator("#set-goal")).to_have_value("30")
    expect(troubles).to_be_empty()


def test_all_that_is_taken_along_gives_the_same_figures_and_edits_outlast_a_restart(designer):
    page, folder = designer.page, designer.game.parent
    designer.slide("goal", 25)
    designer.tab("Sheet")
    page.get_by_label("Pace of Flash", exact=True).fill("4")
    designer.tab("Answers")
    rules = {"goal": 25, "horses.flash.pace": 4}
    designer.sees_run(rules=rules)
    result = sim.run(designer.game, games=GAMES, rules=rules)

    designer.tab("Take along")
    command = shlex.split(page.locator("#command code").inner_text())
    assert json.loads(fairdice(*command[1:], "--json", cwd=folder).stdout)["finding"] == result.finding
    study = designer.download("The study (.toml)")
    assert tomllib.loads(study.read_text())["rules"] == rules
    assert sim.run(study).table.equals(result.table)
    assert designer.download("The changed sheet").read_text() == HORSES.replace("Flash,2", "Flash,4")
    rows = csv.DictReader(designer.download("The table (.csv)").read_text("utf-8-sig").splitlines())
    assert float(next(row["value"] for row in rows if row["metric"] == "turns_mean")) == result["turns_mean"]
    assert "25 steps to the finish" in " ".join(
        pypdf.PdfReader(designer.download("The report (.pdf)")).pages[0].extract_text().split()
    )
    assert (designer.game.read_text(), (folder / "horses.csv").read_text()) == (DUEL, HORSES)
    assert {file.name for file in folder.iterdir()} == {"duel.py", "horses.csv", "downloads"}

    page.reload()
    expect(page.locator("#set-goal")).to_have_value("25")
    designer.server.stop()
    expect(page.locator("#troubles")).to_contain_text("The workbench has stopped")
    with Server("duel.py", cwd=folder) as again:
        page.goto(again.address)
        designer.sees_run(rules=rules)


def test_dice_and_words_are_edited_and_tuned(designer):
    page, folder = designer.page, designer.game.parent
    (folder / "horses.csv").write_text("Name,Pace,Load\nDobbin,1W4,X\nFlash,2 (1W4),1\nStar,2,0\n")
    source = DUEL.replace("pace: int", "pace: Dice\n    load: int | str").replace("me.role.pace", "self.pace(me.role)")
    source = source.replace("    mud = ", '    spur = Option(Dice("d4"), "the spur")\n    mud = ')
    pace = "self.roll(horse.pace) + self.roll(self.rules.spur) - (2 if horse.load == 'X' else horse.load) + 2"
    designer.game.write_text(
        source.replace("    def turn", f"    def pace(self, horse):\n        return {pace}\n\n    def turn")
    )
    page.get_by_role("textbox", name="The spur").fill("2d6+1")
    designer.tab("Sheet")
    page.get_by_role("textbox", name="Pace of Flash").fill("2d")
    page.keyboard.press("Enter")
    expect(page.locator("#troubles")).to_contain_text("how many sides")
    page.get_by_role("textbox", name="Pace of Flash").fill("2d6+1")
    page.get_by_role("textbox", name="Load of Dobbin").fill("0")
    page.keyboard.press("Enter")
    expect(page.locator(".changes")).to_contain_text("Pace of Flash: 1d4 → 2d6+1")
    designer.tab("Answers")
    designer.sees_run(rules={"spur": "2d6+1", "horses.flash.pace": "2d6+1", "horses.dobbin.load": 0})
    designer.tab("Take along")
    assert designer.download("The changed sheet").read_text().splitlines()[1:3] == ["Dobbin,1W4,0", "Flash,8 (2W6+1),1"]

    designer.tab("Tune")
    page.get_by_label("Average length in turns, at most").fill("1.5")
    page.get_by_role("checkbox", name="The spur: bonus").check()
    page.get_by_label("Values for: The spur").fill("1,30")
    designer.click("Search")
    designer.click("Apply this fix")
    expect(page.locator("#set-spur")).to_have_value("2d6+30")


def test_an_edit_gives_way_to_the_file(designer):
    page, sheet, changes = designer.page, designer.game.parent / "horses.csv", designer.page.locator(".changes")
    pace = page.get_by_label("Pace of Flash", exact=True)
    designer.tab("Sheet")
    pace.fill("4")
    expect(changes).to_contain_text("2 → 4")
    designer.tab("Take along")
    sheet.write_text(designer.download("The changed sheet").read_text())
    expect(changes).not_to_contain_text("Flash")
    sheet.write_text(HORSES.replace("Flash,2", "Flash,5"))
    designer.tab("Sheet")
    expect(pace).to_have_value("5")
    expect(page.locator("#troubles")).to_be_empty()

    pace.fill("6")
    page.get_by_label("Pace of Dobbin", exact=True).fill("1")
    designer.tab("Answers")
    designer.sees_run(rules={"horses.flash.pace": 6, "horses.dobbin.pace": 1})
    designer.server.stop()
    sheet.write_text(HORSES.replace("Flash,2", "Flash,3").replace("Dobbin", "Ned"))
    with Server("duel.py", cwd=sheet.parent) as again:
        page.goto(again.address)
        expect(page.locator("#troubles")).to_contain_text("The file holds.")
        designer.click("Undo: The pace of dobbin, which your files no longer have")
        expect(changes).not_to_contain_text("pace", ignore_case=True)
        designer.sees_run()


def test_no_question_file_or_target_is_lost(designer):
    page, folder = designer.page, designer.game.parent
    page.get_by_label("Games to play").select_option(label="10,000")
    designer.tab("Tune")
    page.get_by_label("Average length in turns, at most").fill("5")
    page.get_by_role("checkbox", name="Steps to the finish").check()
    designer.game.write_text(WAITS_FOR_GO + DUEL)  # So that a job lasts until the test lets it go.
    designer.click("Search")
    designer.tab("Explore")
    designer.click("Play each pair")
    expect(page.locator("#matchups")).to_contain_text("Waiting for the search in Tune")
    designer.tab("Take along")
    designer.click("The report (.pdf)")
    designer.click("The study (.toml)")
    expect(page.locator("#files")).to_contain_text("Waiting for the report")

    page.reload()
    expect(page.locator("body")).to_contain_text("Waiting for the report")
    files = []
    page.on("download", lambda file: files.append(file))
    (folder / "go").touch()
    expect(page.locator("#files")).to_contain_text("Your browser has saved duel-study.toml")
    while len(files) < 2:
        page.wait_for_timeout(100)
    assert [file.suggested_filename for file in files] == ["duel-report.pdf", "duel-study.toml"]
    assert tomllib.loads(files[1].path().read_text())["targets"] == {"turns_mean": {"max": 5}}
    designer.tab("Tune")
    expect(page.get_by_label("Average length in turns, at most")).to_have_value("5")
    expect(page.locator("#tune .finding").first).to_contain_text("target")
    designer.tab("Explore")
    expect(page.locator("#matchups .subject")).to_contain_text("2 players")


def test_a_study_keeps_its_rules_for_each_number_of_players(chromium, tmp_path):
    game = duel_in(tmp_path)
    by_count = "[rules.players.2]\ngoal = 12\n[rules.players.3]\ngoal = 9"
    (tmp_path / "study.toml").write_text(f'game = "duel.py"\nplayers = [2, 3]\ngames = 1000\n{by_count}')
    with Server("study.toml", cwd=tmp_path) as server, chromium.new_context() as context:
        designer = Designer(page := context.new_page(), server, game)
        page.set_default_timeout(PATIENCE)
        page.goto(server.address)
        for players, goal in ((3, 10), (2, 14)):
            page.locator("#set-players").fill(str(players))
            page.get_by_role("spinbutton", name=f"Steps to the finish, with {players} players").fill(str(goal))
            designer.sees("answer", sim.run(game, games=1000, players=players, rules={"goal": goal}))
        expect(page.locator(".changes")).to_contain_text("Steps to the finish, with 3 players: 10")
        designer.tab("Take along")
        taken = tomllib.loads(designer.download("The study (.toml)").read_text())
    assert (taken["players"], taken["rules"]) == ([2, 3], {"players": {"2": {"goal": 14}, "3": {"goal": 10}}})
