"""Learned bots in the commands: kept, saved, carried, adapted, and spoken of truly."""

import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from helpers import PIG, ROOT, fairdice, python, row

import simulator as sim
from simulator._analysis.appraisal import Appraisal
from simulator._analysis.effects import judged
from simulator._bots import jobs
from simulator._bots.self_play import SelfPlay
from simulator._metrics.figures import Difference, Effect
from simulator._model.design import Plan
from simulator._position.game import CompiledGame

pytestmark = pytest.mark.xdist_group("learning")
KINDS = ROOT / "tests" / "games" / "learning" / "kinds.py"
FORK, TINY, SHORT = f"{KINDS}:Fork", "learned:effort=0.001", {"goal": 20}


@pytest.fixture
def kept(tmp_path, monkeypatch):
    """An empty folder for the bots."""
    for cache in (jobs._BOTS, jobs._CHECKPOINTS):
        monkeypatch.setattr(cache, "folder", lambda: tmp_path / "bots")
    return tmp_path / "bots"


@pytest.fixture
def lessons(monkeypatch):
    """Gets an entry for each stretch of training."""
    found, train = [], SelfPlay.train
    monkeypatch.setattr(SelfPlay, "train", lambda *arguments: found.append(1) or train(*arguments))
    return found


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("bot") / "pig.bot"
    sim.learn(PIG, effort=0.001, rules=SHORT, out=path)
    return path


def job(seed=0):
    design = Plan.of(PIG, rules=SHORT).design()
    return jobs.TrainingJob(CompiledGame.of(design), "Pig", 0.001, seed)


def test_the_seed_and_the_effort_make_the_bot_and_the_threads_do_not(kept):
    digests = [job().run(pool).digest for pool in (None, ThreadPoolExecutor(2), ThreadPoolExecutor(5))]
    assert len(set(digests)) == 1
    assert job(seed=1).run().digest != digests[0]


def test_an_interrupted_bot_goes_on_and_comes_out_the_same(kept, lessons):
    whole, in_all = job().run(), len(lessons)
    shutil.rmtree(kept)

    def interrupt(share):
        if len(lessons) == in_all + 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        job().run(on_share=interrupt)
    again = job().run()
    assert (again.digest, again.record) == (whole.digest, whole.record)
    assert len(lessons) == 2 * in_all + 1


def test_it_learns_once_and_anew_if_the_cache_is_damaged_or_the_code_changes(kept, lessons, write):
    source = KINDS.read_text(encoding="utf-8")
    game = write("kinds.py", source) + ":Fork"
    first = sim.run(game, strategy=TINY, games=500)
    once = len(lessons)
    sim.run(game, strategy=TINY, games=500, seed=5, mistakes=0.2)
    assert len(lessons) == once > 0
    for file in kept.iterdir():
        file.write_bytes(file.read_bytes().replace(b"a", b"b"))
    assert sim.run(game, strategy=TINY, games=500).table.equals(first.table)
    assert len(lessons) == 2 * once
    write("kinds.py", source.replace("is_left", "goes_left"))
    assert sim.run(game, strategy=TINY, games=500).table.equals(first.table)
    assert len(lessons) == 2 * once
    write("kinds.py", source.replace("if is_left else", "if not is_left else"))
    assert (first["lefts"], sim.run(game, strategy=TINY, games=500)["lefts"]) == (1, 0)


def test_a_saved_bot_plays_as_the_learned_one_also_interpreted(saved):
    tables = [
        sim.run(PIG, strategy=strategy, rules=SHORT, games=60, interpret=interpret).games()
        for strategy, interpret in ((TINY, False), (str(saved), False), (str(saved), True))
    ]
    assert tables[0].equals(tables[1]) and tables[0].equals(tables[2])


def test_a_saved_bot_plays_the_same_games_on_an_old_processor(saved):
    code = f"import simulator; print(simulator.run({PIG!r}, strategy={str(saved)!r}, rules={SHORT}, games=3000).table)"
    assert python(code, env=os.environ | {"NUMBA_CPU_NAME": "generic"}) == python(code)


@pytest.mark.parametrize("ending", [".json", ".parquet"])
def test_a_result_carries_its_bots(saved, tmp_path, ending, lessons, kept):
    bot, file = Path(shutil.copy(saved, tmp_path / "mine.bot")), tmp_path / f"result{ending}"
    result = sim.compare(PIG, {"goal": 30}, strategy=f"{bot},hold_at", rules=SHORT, games=200, out=file)
    bot.unlink()
    shutil.rmtree(kept)
    lessons.clear()
    assert sim.load(file).games().equals(result.games())
    assert not lessons


def test_it_adapts_to_each_variant():
    few = {"strategy": "learned:effort=0.01", "games": 1000}
    swept = sim.sweep(FORK, {"right": "0,9,10"}, **few)
    assert swept["lefts"].tolist() == [1, 0, 0]
    for result in (sim.compare(FORK, {"right": 9}, **few), sim.impact(FORK, **few)):
        lefts = row(result, "lefts")
        assert (lefts["base"], lefts["changed"], lefts["effect"]) == (1, 0, "real")
        assert any("different seeds" in note for note in result.notes)
    tuned = sim.tune(FORK, {"right": "1,2,9"}, min={"score_mean": 10}, **few)
    assert tuned.ok and set(tuned.table.right) == {9}


def test_no_difference_within_the_bot_noise_is_an_effect():
    difference = Difference("turns_mean", None, 3.0, 2.9, 3.1, 10**6, 20.0, 23.0)
    effects = [judged([difference], bot_noise={"turns_mean": bot_noise})[0].effect for bot_noise in (0, 2.5, 3.0)]
    assert effects == [Effect.REAL, Effect.REAL, Effect.UNCLEAR]


def test_the_bot_noise_that_is_told_covers_a_bot_from_the_next_seed():
    few = {"games": 2000}
    result = sim.compare(PIG, {"goal": 101}, strategy=TINY, **few)
    first, second = (sim.run(PIG, strategy=f"{TINY}:seed={seed}", **few)["turns_mean"] for seed in (0, 1))
    told = float(result.notes[-1].partition("differ by up to ")[2].split()[0])
    assert told + 0.05 >= abs(first - second) > 0


def test_every_result_says_that_its_bot_is_weak():
    weak = {"strategy": "learned:effort=0.0001", "games": 50}
    results = [sim.run(PIG, **weak), sim.replay(PIG, quick=True, **weak), sim.tournament(PIG, **weak)]
    assert all("weak: “hold at” does better" in " ".join(result.warnings) for result in results)
    duel = sim.run(PIG, strategy="learned:effort=0.0001,hold_at", games=2000)
    assert row(duel, "win_rate", 1)["high"] < 0.5
    assert not sim.run(FORK, strategy=TINY, games=50_000).warnings


def test_a_fault_of_several_bots_is_told_once_at_its_worst():
    def gaps(*line_up):
        warnings = " ".join(sim.run(PIG, strategy=list(line_up), games=50).warnings)
        assert warnings.count("More effort") == 1
        return [float(gap) for gap in re.findall(r"does better, by ([\d.]+)", warnings)]

    bots = "learned:effort=0.0001", "learned:effort=0.0002"
    alone = [gap for bot in bots for gap in gaps(bot, bot)]
    assert len(set(alone)) == 2
    assert gaps(*bots) == gaps(*reversed(bots)) == [max(alone)]


def test_learn_tells_plots_and_saves(tmp_path):
    out = [tmp_path / name for name in ("fork.json", "fork.png", "fork.brain")]
    text = fairdice("learn", FORK, "--effort", "0.001", *(f"--out={file}" for file in out)).stdout
    assert "It scores 5.5" in text and "Random play scores 4.0" in text
    assert sim.load(out[0]).finding in text and out[1].read_bytes().startswith(b"\x89PNG")
    assert all(sim.run(FORK, strategy=str(file), games=50)["lefts"] == 1 for file in (out[0], out[2]))
    assert "no place for a bot" in fairdice("learn", FORK, "--out", tmp_path / "game.py", status=2).stderr
    assert "effort" in fairdice("learn", FORK, "--effort", "0", status=2).stderr


def test_a_challenger_that_does_worse_proves_nothing(monkeypatch):
    worse = Difference("win_rate", None, -0.09, -0.14, -0.04, 414, None, None)
    monkeypatch.setattr(Appraisal, "challenger_gain", worse)
    told = repr(sim.learn(PIG, effort=0.001, rules=SHORT, games=240))
    assert "did worse, so that test tells nothing" in told and "no clear gain" not in told


def test_the_settings_of_learn_play_it_again():
    result = sim.learn(PIG, effort=0.001, rules=SHORT, seed=3)
    assert sim.learn(**result.settings).table.equals(result.table)


def test_it_stops_once_it_has_nothing_left_to_learn(lessons):
    assert "nothing left to learn" in sim.learn(FORK).finding
    assert len(lessons) == 4  # Three short cycles and the challenger.


def test_replay_shows_what_each_option_was_worth():
    (choice,) = sim.replay(FORK, strategy=TINY, quick=True).table.choices[0]
    (best, worth), (other, others_worth) = choice["worths"]
    assert (best, other, choice["answer"]) == (True, False, True)
    assert worth == pytest.approx(5.5, abs=0.15) and others_worth == pytest.approx(2.5, abs=0.5)


def test_mistakes_and_the_default_number_of_games():
    careless = row(sim.run(FORK, strategy=TINY, mistakes=0.5, games=20_000), "lefts")
    assert careless["low"] - 0.01 < 0.75 < careless["high"] + 0.01
    result = sim.run(f"{KINDS}:Auction", strategy="learned:effort=0.003", interpret=False)
    assert result.settings["games"] < 1_000_000


def test_a_run_that_falls_back_on_random_points_to_learned():
    assert "--strategy learned" in repr(sim.run(FORK, games=100))
    assert "--strategy learned" not in repr(sim.run(FORK, games=100, strategy="random")) + repr(sim.run(PIG, games=100))


def test_a_users_own_learned_comes_first(write):
    strategy = "\nclass Learned(Strategy):\n    def go_left(self, view): return False\n"
    game = write("kinds.py", "from simulator import Strategy\n" + KINDS.read_text(encoding="utf-8") + strategy)
    assert sim.run(f"{game}:Fork", strategy="learned", games=50)["lefts"] == 0


def test_the_report_has_a_second_opinion(tmp_path):
    result = sim.report(FORK, tmp_path / "fork.pdf", effort=0.02, games=2000)
    parts = result._document.parts
    assert "It scores 5.5" in parts["learn"].finding
    assert "“left turns” falls from 1.0 a game to none" in parts["impact, learned"].finding
