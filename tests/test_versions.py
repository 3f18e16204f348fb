"""`compare --against`, and changes that the players never meet."""

import shutil
from pathlib import Path

import pytest
from helpers import TOWN, fairdice

import simulator as sim

FEW = {"games": 3000, "players": 2}


@pytest.fixture
def versions(tmp_path):
    for folder in ("old", "new"):
        (tmp_path / folder).mkdir()
        for file in (TOWN, TOWN.replace(".py", "-cards.csv")):
            shutil.copy(file, tmp_path / folder)
    return tmp_path / "old" / "town.py", tmp_path / "new" / "town.py"


def edit(file, *pairs):
    text = Path(file).read_text()
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    Path(file).write_text(text)


def test_an_edited_sheet_gives_the_figures_of_the_same_change_by_flag(versions):
    old, new = versions
    edit(new.with_name("town-cards.csv"), ("Chapel,3,6", "Chapel,3,2"), ("Seats forty", "Seats fifty"))
    by_flag = sim.compare(old, {"cards.chapel.cost": 2}, **FEW)
    for against in (old, old.with_name("town-cards.csv")):
        result = sim.compare(new, against=against, **FEW)
        assert result.table.equals(by_flag.table)
        (line,) = result._document.lines
        assert line.startswith("Chapel: cost 6 → 2. ")
    picks = sim.choices(new, strategy="builder", **FEW)["pick_rate"]["buy", "Chapel"]
    assert f"{picks:.0%}" in line.partition("of players take it")[0]


def test_options_rows_and_code_are_told_and_the_result_plays_again(versions, tmp_path):
    old, new = versions
    edit(new.with_name("town-cards.csv"), ("Statue,2,6", "Obelisk,2,6"))
    edit(new, ('Option(8, "points', 'Option(10, "points'), ("me.idle_days += 1", "me.idle_days += 2"))
    edit(new, ("def restock(self):", 'def restock(self):\n        """Only words."""  # And a comment.'))
    result = sim.compare(new, against=old, out=tmp_path / "result.json", **FEW)
    goal, added, removed, code = result._document.lines
    assert goal.startswith("Points that end the game: 8 → 10. By itself, games are")
    assert (added.partition(".")[0], removed.partition(".")[0]) == ("Obelisk is new", "Statue is gone")
    assert code == "The code differs in Town.turn."
    loaded = sim.load(tmp_path / "result.json")
    turns = loaded.games().groupby("variant").turns.mean()
    assert list(turns[["base", "changed"]]) == pytest.approx([sim.run(each, **FEW)["turns_mean"] for each in versions])
    assert sim.compare(**loaded.settings).table.equals(result.table)


def test_two_studies_are_compared_and_wrong_uses_are_refused(versions, write):
    old, new = versions
    studies = [write(f"{at}.toml", f'game = "old/town.py"\n[rules]\nwage = {at}') for at in (1, 3)]
    result = sim.compare(studies[1], against=studies[0], **FEW)
    assert result._document.lines == ["Coins for buying nothing: 1 → 3."]
    assert "no difference" in sim.compare(new, against=old, **FEW)._document.lines[0]
    assert "either" in fairdice("compare", new, "--against", old, "--change", "goal=3", status=2).stderr
    assert "missing.csv" in fairdice("compare", new, "--against", "missing.csv", status=2).stderr


def test_a_change_to_a_card_that_nobody_takes_is_not_tested():
    result = sim.compare(TOWN, {"cards.forest.cost": 2}, strategy="showoff", **FEW)
    assert result.finding.startswith("This is not tested: these bots hardly ever take Forest.")
    assert "too small" not in str(result)
