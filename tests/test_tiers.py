"""Which kernels are compiled and used, and that it never shows in the games. Nothing here is timed."""

import json
import os
from collections import Counter

import numpy as np
import pytest
from helpers import PIG, python, small_game

import simulator as sim
from simulator._engine.chunks import Feedback
from simulator._engine.engine import Engine
from simulator._engine.session import Job, Session
from simulator._engine.tiers import TierPicker
from simulator._machine import native
from simulator._machine.layout import WHOLE_WIN
from simulator._metrics import tally
from simulator._model.design import Plan


def in_top_tier(session, design):
    tiers = session.kernels(design).tiers
    for _ in range(5):
        tiers.expect(1e6, session.interruptibly)
        tiers.wait()
        session.play_one(Job((design,), 0, 2000))
    return tiers


def test_a_short_run_compiles_little_and_a_long_one_shifts_up_without_changing_a_game(tmp_path):
    told = python(
        f"""
        import json, simulator as sim
        from simulator._machine import native
        compiled, kernel = set(), native.kernel
        native.kernel = lambda text, quick: compiled.add((" x i8>" in text, quick)) or kernel(text, quick)
        sim.run({PIG!r}, games=100)
        first = sorted(compiled)
        result = sim.run({PIG!r}, games=20_000_000)
        print(json.dumps([first, sorted(compiled), result.table.value.tolist()]))
        """,
        env=os.environ | {"FAIRDICE_CACHE": str(tmp_path)},
    )
    first, later, figures = json.loads(told)
    assert first == [[False, True]]
    assert [True, True] in later
    assert [True, False] in later
    assert figures == sim.run(PIG, games=20_000_000).table.value.tolist()


@pytest.mark.parametrize(("gain_in_lanes", "is_in_lanes"), [(2, False), (5, True)])
def test_the_kernel_that_is_timed_faster_plays(gain_in_lanes, is_in_lanes, monkeypatch):
    monkeypatch.setattr(
        TierPicker, "_gain", lambda _, design, build, games: gain_in_lanes if build.program.lanes > 1 else 3
    )
    with Session(1, engine=Engine()) as session:
        tier = in_top_tier(session, Plan.of(PIG).design()).tier
    assert (bool(tier.vector), tier.scalar.is_unoptimised) == (is_in_lanes, False)


def test_lanes_that_play_differently_are_dropped_with_a_warning(monkeypatch):
    monkeypatch.setattr(TierPicker, "_agrees", lambda *arguments: False)
    with Session(1, engine=Engine()) as session:
        assert not in_top_tier(session, Plan.of(PIG).design()).tier.vector
    assert ["Its lanes play differently" in warning for warning in session.warnings] == [True]


def test_lanes_are_widened_when_games_outgrow_what_the_pilot_saw(write):
    design = Plan.of(write("game.py", small_game("me.points += 40 * self.roll()\nme.out += me.points > 500"))).design()
    with Session(1, engine=Engine()) as session:
        tiers = session.kernels(design).tiers
        tiers._profile.clear()
        narrow, wide = Feedback(), Feedback()
        expected = tiers.source(design, tiers.top_tier()).rows(0, 0, 500, session.stop, narrow)
        tiers._build_lanes()
        tiers.adapt(design, tiers.top_tier(), narrow, 500)
        rows = tiers.source(design, tiers.top_tier()).rows(0, 0, 500, session.stop, wide)
    assert (narrow.replayed, wide.replayed) == (500, 0)
    np.testing.assert_array_equal(rows, expected)


def test_tallies_are_those_of_the_rows_whatever_their_size(write):
    members = """
    peaks = {"pot": Peak("the pot", lambda game: game.pot)}
    mechanics = {"out": Mechanic("out", {"b": {"mode": "b"}}, event="out")}
    def score(self, player):
        return player.debt
    """
    turn = "me.out += self.roll() == 1\nself.pot += self.roll(90)\n"
    turn += "me.debt += (self.roll(3) - 2) * 10 ** (7 * self.chance(0.0001))"
    design = Plan.of(write("game.py", small_game(turn, members)), 3).design()
    with Session(1) as session:
        source = session.kernels(design, True).tiers.source(design)
        rows = source.rows(0, 0, 70_000, session.stop, Feedback())
    tallier, columns = tally.Tallier(source.row), dict(zip(source.row.keys, rows.astype(object).T, strict=True))
    for block in np.array_split(rows, 40):
        tallier.add(block)
    total = tallier.total()
    assert np.abs(rows).max() > 2**23
    assert dict(total.sums) == {key: column.sum() for key, column in columns.items()}
    assert dict(total.squares) == {key: (column * column).sum() for key, column in columns.items()}
    peaks = Counter(columns[".peak.pot", None])
    assert min(peaks) < 512 < max(peaks)
    assert {peak: games for (key, peak), games in total.counts.items() if key[0] == ".peak.pot"} == peaks
    players, wins = Counter(), Counter()
    for seat in range(3):
        for times, winners in zip(columns["out", seat + 1], columns[tally.WINNERS], strict=True):
            players[min(times, 3)] += 1
            wins[min(times, 3)] += (winners >> seat & 1) * WHOLE_WIN // winners.bit_count()
    for times in range(4):
        assert [total.counts[("out", times), part] for part in ("players", "wins")] == [players[times], wins[times]]


@pytest.mark.parametrize("trouble", [ChildProcessError("LLVM ended with status -11"), TimeoutError(), KeyError(3)])
def test_a_kernel_that_fails_in_the_background_costs_only_speed(trouble, monkeypatch):
    def fail(*arguments):
        raise trouble

    design = Plan.of(PIG).design()
    with Session(1, engine=Engine()) as session:
        expected = in_top_tier(session, design).source(design).rows(7, 0, 500, session.stop, Feedback())
    monkeypatch.setattr(native, "compile_apart", fail)
    monkeypatch.setattr(native, "has_kernel", lambda text, is_unoptimised: False)
    monkeypatch.delenv("FAIRDICE_DEBUG", raising=False)
    with Session(1, engine=Engine()) as session:
        tiers = in_top_tier(session, design)
        np.testing.assert_array_equal(tiers.source(design).rows(7, 0, 500, session.stop, Feedback()), expected)
    assert (tiers.tier.vector, tiers.tier.scalar.is_unoptimised) == (None, True)
    assert len(tiers.warnings) == (not isinstance(trouble, TimeoutError))


def test_a_compile_that_crashes_or_hangs_is_only_an_exception():
    with pytest.raises(ChildProcessError):
        native.compile_apart("this is no kernel", False, 60)
    with pytest.raises(TimeoutError):
        native.compile_apart("; It is stopped before it starts.", False, 0.001)


def test_a_process_ends_without_waiting_for_a_kernel(tmp_path):
    told = python(
        f"""
        import threading, simulator as sim
        from simulator._machine import native
        has_begun = threading.Event()
        native.compile_apart = lambda *arguments: (has_begun.set(), threading.Event().wait())
        sim.run({PIG!r}, games=2_000_000, threads=1)
        print(has_begun.wait(60))
        """,
        env=os.environ | {"FAIRDICE_CACHE": str(tmp_path)},
        timeout=300,
    )
    assert told == "True\n"
