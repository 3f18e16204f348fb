"""The PDF report."""

import re
import shutil

import pytest
from helpers import ADVICE, ORCHARD, PIG, YAHTZEE, fairdice
from pypdf import PdfReader

import simulator as sim

WITCH = ADVICE / "best_card_unused.py"
AWKWARD = r'#1 $x$ *Żółć* @Bär \n <b> "ß"'


def pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def test_the_same_study_gives_the_same_bytes_and_its_words_follow_the_figures(write, tmp_path):
    study = """
        game = "kurnik"
        players = [4]
        games = 30_000
        [rules]
        goal = 7
        head_start = 3
        [[sweep]]
        hen_price = "2..3"
        [targets]
        minutes_mean = { max = 5 }
    """
    fairdice("report", write("here/study.toml", study), "--out", tmp_path / "one.pdf")
    sim.report(write("there/study.toml", study), tmp_path / "two.pdf")
    assert (tmp_path / "one.pdf").read_bytes() == (tmp_path / "two.pdf").read_bytes()

    first, *rest = pages(tmp_path / "one.pdf")
    figures = sim.load(tmp_path / "one.figures.json")
    assert figures.finding.partition(". ")[0] in first.partition("What to change")[2]
    for told in (
        "going last is a large advantage",
        "7 hens needed to win instead of 9",
        "as printed",
        "targets are not met",
    ):
        assert told in first
    for told in (
        "What the fox does",
        "Can a player catch up?",
        "Varying: chickens paid for a hen",
        "worked out exactly",
        "unclear rules",
        "report study.toml",
    ):
        assert told in " ".join(rest)
    assert figures.plot("impact").axes


@pytest.mark.parametrize(
    ("wait", "rush", "told"),
    [
        (50, 61, "Yes. If both of 2 players play like the bot “rusher” (rushes)"),
        (50, 50, "No"),
        (54, 61, "Only in degree."),
        (46, 61, "Yes."),
    ],
)
def test_page_one_says_if_another_bot_changes_the_verdict(wait, rush, told, write, tmp_path):
    game = f"""
        from simulator import *
        class Brawl(Game):
            players = Seats(min=2, max=2)
            rush = Choice()
            def turn(self, me):
                self.win(self.players[self.roll(100) > ({rush} if self.rush() else {wait})])
        class Waiter(Strategy):
            def rush(self, view):
                return False
        class Rusher(Strategy):
            "Rushes."
            def rush(self, view):
                return True
    """
    sim.report(write("brawl.py", game), tmp_path / "report.pdf", games=300_000, effort=0)
    first = pages(tmp_path / "report.pdf")[0]
    assert ("Is it fair? Yes." in first) == (wait == 50)
    assert f"Does that verdict depend on the playing style? {told}" in first
    assert ("seat 1 wins 61%" in first) == (rush == 61)


def test_titles_and_animals_appear_as_typed(write, tmp_path):
    quoted = AWKWARD.replace('"', '""')
    write("deck.csv", f'animal,medicine,count\n"{quoted}",pill,9\n')
    study = f"title = '{AWKWARD}'\ngame = 'tierarzt'\nplayers = 1\ngames = 500\n[rules]\ndeck = 'deck.csv'\ngoal = 1\n"
    sim.report(write("study.toml", study), tmp_path / "report.pdf")
    first, *rest = pages(tmp_path / "report.pdf")
    assert AWKWARD in first
    assert AWKWARD in " ".join(rest), "the animal, in the plot of exact values"
    assert "assumed" not in " ".join([first, *rest])


@pytest.mark.parametrize(
    ("game", "settings", "told"),
    [
        (ORCHARD, {"players": 2}, "The team wins"),
        (YAHTZEE, {}, "The mean score"),
        (PIG, {"max_turns": 2, "players": 6}, "No game finished"),
    ],
    ids=["together", "alone", "unfinished"],
)
def test_any_game_gets_a_report(game, settings, told, tmp_path):
    sim.report(shutil.copy(game, tmp_path), tmp_path / "report.pdf", games=300, **settings)
    assert told in pages(tmp_path / "report.pdf")[0]


def test_the_best_card_is_named_and_the_change_was_tried(tmp_path):
    sim.report(WITCH, tmp_path / "report.pdf", players=2, games=2000, effort=0)
    first, *rest = pages(tmp_path / "report.pdf")
    cards, _, change = first.partition("Is any card broken?")[2].partition("What to change")
    assert "Witch is dominant" in cards
    assert "Witch" in change
    assert "fairdice tune" not in " ".join([first, *rest])
    assert "Witch 30 dominant" in " ".join(rest).partition("The list of cards")[2]


def test_a_study_has_its_own_introduction_and_sections(write, tmp_path):
    study = f"""
        game = "{WITCH}"
        players = 2
        games = 300
        effort = 0
        [report]
        intro = '''
        {AWKWARD} is our
        game.

        We showed it in May.
        '''
        sections = ["Sheets", "cards"]
    """
    sim.report(write("study.toml", study), tmp_path / "report.pdf")
    first, *rest = pages(tmp_path / "report.pdf")
    assert f"{AWKWARD} is our game. We showed it in May." in first
    later = " ".join(rest)
    assert later.index("The list of cards") < later.index("The cards")
    assert "Can a player catch up?" not in later


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        ('sections = ["card"]', "Did you mean 'cards'"),
        ('sections = "cards"', "a list of names"),
        ("intro = 3", "The intro is text"),
        (f"intro = '{'x' * 20_001}'", "the limit is 20,000"),
        ('introduction = "Ours"', "Did you mean 'intro'"),
    ],
    ids=["typo", "no list", "no text", "too long", "wrong key"],
)
def test_a_wrong_outline_is_named(lines, told, write, tmp_path):
    with pytest.raises(sim.FairdiceError, match=told):
        sim.report(write("study.toml", f"game = 'kurnik'\n[report]\n{lines}"), tmp_path / "report.pdf")
    assert not (tmp_path / "report.pdf").exists()


def test_a_mechanic_that_is_switched_off_has_no_section(write, tmp_path):
    study = "game = 'kurnik'\nplayers = 2\ngames = 500\n[rules]\nflu = false\n[report]\nsections = ['mechanics']"
    sim.report(write("study.toml", study), tmp_path / "report.pdf")
    later = " ".join(pages(tmp_path / "report.pdf")[1:])
    assert "What the fox does" in later
    assert not re.search("What (the )?(bird )?flu does", later)


def test_page_1_of_careless_players_has_the_figures_of_their_run(tmp_path):
    settings = {"players": 2, "mistakes": 0.3, "games": 20_000}
    result = sim.report(PIG, tmp_path / "pig.pdf", effort=0, **settings)
    first, careless = pages(tmp_path / "pig.pdf")[0], sim.run(PIG, **settings)
    assert result.finding == careless.finding
    length = careless.finding.partition("A game lasts")[2]
    assert f"With 2 players making 30% of their choices at random, a game lasts{length} Careful players take" in first
    assert result.settings["mistakes"] == [0.3]


def test_how_it_plays_has_its_sections_and_the_length_that_novices_play(write, tmp_path):
    shutil.copy(PIG, tmp_path)
    study = """
        game = "pig.py"
        players = [2]
        mistakes = [0]
        games = 2000
        effort = 0.05
        [report]
        sections = ["feel", "how_to_play", "levels"]
    """
    sim.report(write("study.toml", study), tmp_path / "pig.pdf")
    text = " ".join(pages(tmp_path / "pig.pdf"))
    assert re.search(
        r"How it feels.*steps? of skill.*How to play it well.* 1\. .*roll again.*Novices and experts", text, re.I
    )
    novices = sim.run(tmp_path / "pig.py", strategy="learned:effort=0.05:level=novice", games=2000)["turns_mean"]
    assert abs(float(re.search(r"novices ([\d.]+)", text.rpartition("all players are")[2])[1]) - novices) < 0.6
