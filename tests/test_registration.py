"""A command and a metric each have one place, and everything else finds them there."""

import inspect
from importlib import import_module
from pathlib import Path

import pytest
from helpers import BRAWL, ROOT, TOWN

import simulator as sim
from simulator._commands.registration import ALL, JSON, QUIET, Argument
from simulator._commands.registry import COMMANDS
from simulator._commands.shared.call import _KEYWORDS
from simulator._engine.match import Match
from simulator._metrics.definitions import Quantity, definition_of
from simulator._metrics.estimators import ColumnMean
from simulator._metrics.selection import Selection
from simulator._model.design import Plan


@pytest.mark.parametrize("name", COMMANDS)
def test_a_registration_leads_to_its_function_document_and_picture(name):
    command = COMMANDS[name]
    assert getattr(sim, name) is command.function
    assert command.document.command == name
    if command.document.has_plot:
        assert callable(import_module(f"{command.package}.picture").panels)
    accepted = {*inspect.signature(command.function).parameters, *_KEYWORDS}
    for parameter in set(command.parameters) - {ALL, JSON, QUIET}:
        flag = "" if isinstance(parameter, Argument) else parameter.name.removeprefix("--").replace("-", "_")
        assert (parameter.keyword or flag) in accepted


def test_every_folder_with_a_registration_is_listed():
    packages = (ROOT / "simulator" / "_commands").glob("*/__init__.py")
    assert {file.parent.name for file in packages if "COMMAND =" in file.read_text(encoding="utf-8")} == set(COMMANDS)


@pytest.mark.parametrize(
    "game", ["kurnik", BRAWL, ROOT / "tests" / "games" / "hunt.py"], ids=lambda game: Path(game).stem
)
def test_every_metric_that_is_measured_has_a_label(game):
    metrics = Selection(Plan.of(game).design(), detail=True).metrics()
    assert [metric.name for metric in metrics if not (metric.is_event or definition_of(metric.name).label)] == []


def test_a_familys_member_has_its_unit_whatever_its_ending():
    assert definition_of("fire_rate_peak_p99").unit is Quantity.NUMBER
    assert definition_of("win_rate_after_3_or_more_busts").parts == {"times": "3_or_more", "event": "busts"}
    assert definition_of("leader_win_rate_round_4").unit is Quantity.SHARE


def test_an_event_replaces_the_metric_of_its_name(write):
    source = """
        from simulator import *
        class Runner(Player):
            rounds_mean = Event("laps")
        class Track(Game):
            players = Seats(Runner, min=1, max=1)
            def turn(self, me):
                me.rounds_mean += 7
                self.win(me)
    """
    table = sim.run(write("track.py", source), games=100).table
    assert list(table[table.metric == "rounds_mean"].value) == [7]


@pytest.mark.parametrize("game", ["kurnik", BRAWL, TOWN])
def test_a_column_that_is_averaged_over_finished_games_is_0_in_the_others(game):
    design = Plan.of(game, max_turns=30 if game == TOWN else 3).design()
    selection = Selection(design, detail=True)
    row = dict(zip(selection.row.keys, Match(design, selection=selection).play(), strict=True))
    means = [metric.estimator for metric in selection.metrics() if isinstance(metric.estimator, ColumnMean)]
    assert {row[mean.key] for mean in means if mean.of_finished} == {0}
