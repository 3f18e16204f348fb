"""A user's own games and strategies: loading, editing, and errors that teach."""

import importlib
import json
import os
import random
import re
import sys
import textwrap
from pathlib import Path

import pytest
from helpers import PIG, ROOT, assert_near, fairdice, python, row, small_game

import simulator as sim
from simulator._engine.engine import Engine
from simulator._engine.session import Session
from simulator._model.design import Plan
from strategies.kurnik import Action, KurnikStrategy

MINE = """
    from strategies.kurnik import Action, KurnikStrategy
    from helper import enough

    class Cautious(KurnikStrategy):
        limit: int = 3

        def action(self, view, options):
            if Action.BUY_ROOSTER in options and enough(view.me.hens, self.limit):
                return Action.BUY_ROOSTER
            return Action.BUY_HEN if Action.BUY_HEN in options else Action.ROLL
"""


def table(strategy, game="kurnik"):
    return sim.run(game, strategy=strategy, games=5000).table


def test_a_file_takes_parameters_and_edits_to_its_helper_take_effect(write):
    mine = write("mine.py", MINE)
    write("helper.py", "def enough(hens, limit):\n    return hens >= limit + 0")
    assert table(f"{mine}:Cautious:limit=4").equals(table("guarded:at=4"))
    write("helper.py", "def enough(hens, limit):\n    return hens >= limit + 2")
    assert table(f"{mine}:Cautious:limit=4").equals(table("guarded:at=6"))


def test_an_edited_helper_of_an_imported_class_takes_effect(write, tmp_path, monkeypatch):
    write("notebook_cell.py", MINE)
    write("helper.py", "def enough(hens, limit):\n    return hens >= limit")
    monkeypatch.syspath_prepend(tmp_path)
    cautious = importlib.import_module("notebook_cell").Cautious
    try:
        assert table(cautious).equals(table("guarded"))
        write("helper.py", "EXTRA = 2\ndef enough(hens, limit):\n    return hens >= limit + EXTRA")
        assert table(cautious).equals(table("guarded:at=5"))
    finally:
        del sys.modules["helper"], sys.modules["notebook_cell"]


def test_a_class_or_an_instance_can_sit_beside_a_name():
    class Hoarder(KurnikStrategy):
        until = 3

        def action(self, view, options):
            return Action.BUY_HEN if Action.BUY_HEN in options and view.me.chickens >= self.until else Action.ROLL

    assert table([Hoarder, "swapper"]).equals(table(["swapper", "swapper"]))
    assert table([Hoarder(until=999), "swapper"]).equals(table(["roller", "swapper"]))


def test_a_class_from_python_dash_c_compiles():
    code = """
        import simulator as sim
        from strategies.kurnik import *
        class Lazy(KurnikStrategy):
            def action(self, view): return Action.ROLL
        mine, theirs = (sim.run("kurnik", strategy=strategy, games=99).table for strategy in (Lazy, "roller"))
        print(mine.equals(theirs))
    """
    assert python(code).strip() == "True"


@pytest.mark.parametrize(("game", "name"), [("kurnik", "swapper"), ("tierarzt", "focused")])
def test_a_copy_of_a_built_in_strategy_is_the_very_same_kernel(game, name, write):
    copy = write("copy.py", (ROOT / "strategies" / f"{game}.py").read_text(encoding="utf-8"))
    # The shared engine may hold a kernel whose jumps were chosen for the rules of an earlier test.
    with Session(1, engine=Engine()) as one, Session(1, engine=Engine()) as other:
        ours = one.kernels(Plan.of(game, strategy=name).design())
        theirs = other.kernels(Plan.of(game, strategy=f"{copy}:{name.title()}").design())
    assert theirs.tiers.top_tier().vector.program.text == ours.tiers.top_tier().vector.program.text


def test_a_strategys_chance_is_reproducible_and_leaves_the_dice_alone(write):
    mine = write(
        "mine.py",
        """
        from simulator import Strategy

        class Fidget(Strategy):
            def roll_again(self, view):
                view.roll(), view.chance(0.5)
                return view.at_stake < 20 and view.me.banked + view.at_stake < 100
        """,
    )
    assert table(f"{mine}:Fidget", PIG).equals(table("hold_at", PIG))


def test_files_named_like_our_packages_break_nothing(write, tmp_path):
    write("simulator.py", "raise SystemExit('not this one')")
    write("helper.py", "def enough(hens, limit):\n    return hens >= limit")
    write("strategies.py", MINE)
    done = fairdice("run", "kurnik", "--games", 100, "--strategy", "strategies.py:Cautious,swapper", cwd=tmp_path)
    assert "cautious" in done.stdout


def test_new_writes_a_game_that_works_and_never_overwrites(tmp_path):
    fairdice("new", "my game.py", cwd=tmp_path)
    assert "It takes the vector path." in fairdice("games", "my game.py", cwd=tmp_path).stdout
    assert (
        "0 steps lost when a sprint shows a 1" in fairdice("impact", "my game.py", "--games", 1000, cwd=tmp_path).stdout
    )
    assert "exists" in fairdice("new", "my game.py", cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("turn", "obstacle"),
    [
        ("me.out += int(math.exp(self.roll()))", "exp has no vector form"),
        ("self.pot += 10**12\nme.out += self.roll()", "too wide"),
    ],
)
def test_a_game_off_the_vector_path_says_why_and_still_plays(turn, obstacle, write):
    game = write("game.py", small_game(turn))
    assert re.search(rf"game.py, line \d+: .*{obstacle}", fairdice("games", game).stdout)
    assert sim.run(game, games=30).table.equals(sim.run(game, games=30, interpret=True).table)


def test_print_works_when_interpreting_and_spares_the_json(write):
    game = write("game.py", small_game("print('rolled', self.roll())"))
    done = fairdice("run", game, "--interpret", "--games", 1, "--json")
    assert done.stderr.count("rolled") == 12
    assert json.loads(done.stdout)["format"] == 1


def fault(write, turn, interpret=False, members="", strategy="", top=""):
    """The message, which must name the line marked with `# here`."""
    source = small_game(turn, members, top) + strategy
    game = write("game.py", source)
    with pytest.raises(sim.FairdiceError) as caught:
        sim.run(game, games=3000, interpret=interpret)
    line = 1 + next(at for at, text in enumerate(Path(game).read_text().splitlines()) if "# here" in text)
    assert f"game.py, line {line}:" in str(caught.value)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("interpret", [False, True], ids=["compiled", "interpreted"])
@pytest.mark.parametrize(
    ("turn", "told"),
    [
        ("self.cells[self.roll()] += 1  # here", "Index 6 is out of range"),
        ("me.out += [1, 2, 3][self.roll()]  # here", "out of range"),
        ("me.points -= self.roll()  # here", "min=None"),
        ("self.pot = (self.pot + 2) * 1_000_000  # here", "overflows"),
        ("me.hand.extend([1, 2])  # here", "overflows"),
        ("me.out += self.deck.pop()  # here", "empty"),
        ("me.out += 6 // (self.roll() - 1)  # here", "ZeroDivisionError"),
        ("while self.pot < 1: me.debt = 0  # here", "never ends"),
        ("me.out += random.randint(1, 6)  # here", "self.roll"),
        ("me.out += np.random.default_rng().integers(6)  # here", "self.roll"),
        ("me.pionts = 1  # here", "no state called 'pionts'"),
        ("me.points = self.roll() / 2  # here", "whole numbers"),
        ("self.rules.goal = 3  # here", "cannot change"),
        ("me.sits_out += self.roll()  # here", "holds True or False"),
        ("assert self.roll(500) > 1, 'unlucky'  # here", "unlucky"),
    ],
)
def test_faults_in_a_game(turn, told, interpret, write, monkeypatch):
    monkeypatch.setattr("simulator._engine.match._MOST_LINES", 100_000)  # The real limit takes half a minute to reach.
    assert told in fault(write, turn, interpret, top="import random\nimport numpy as np")


@pytest.mark.parametrize("interpret", [False, True], ids=["compiled", "interpreted"])
@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ("return 4 if view.roll(200) == 1 else 1", r"Bad.* chose 4 for 'offer'.*\[1, 2, 3\].*game \d+, turn \d+"),
        ("pass", "chose None"),
        ("view.me.points += 1  # here", "not change it"),
        ("view.win(view.me)  # here", "not change it"),
        ("return sum(view.deck) + view.deck[0]  # here", "hidden"),
        ("return view.opponents[0].hand.count(1) + view.opponents[0].hand[0]  # here", "hidden"),
        ("self.calls = 1; return 1", "remembers only what it declares"),
    ],
)
def test_faults_in_a_strategy(answer, told, interpret, write):
    mark = "  # here" * ("# here" not in answer)
    strategy = f"\nclass Bad(Strategy):\n    def offer(self, view, options): {answer}{mark}\n"
    assert re.search(told, fault(write, "self.offer([1, 2, 3])", interpret, "offer = Choice()", strategy))


@pytest.mark.parametrize(
    ("turn", "told"),
    [
        ("try:  # here\n    pass\nexcept ValueError:\n    pass", "try/except"),
        ("name = f'{me.points}'  # here", "self.say"),
        ("me.out += np.zeros(3)[0]  # here", "NumPy"),
        ("me.out += self.rules.gaol  # here", "Did you mean 'goal'"),
        ("me.out += self.points  # here", "me.points"),
        ("me.out += rol()  # here", "not defined"),
        ("open('log.txt')  # here", "open() cannot be compiled"),
        ("if self.end: pass  # here", "not called"),
        ("self.win()  # here", "Say which player"),
        ("SEEN.append(1)  # here", "constant"),
    ],
)
def test_code_that_cannot_be_compiled(turn, told, write):
    assert told in fault(write, turn, top="import numpy as np\nSEEN = [0]")


def test_the_first_fault_is_reported_whatever_the_threads(write):
    game = write("game.py", small_game("assert self.roll(3_000_000) > 1"))
    messages = set()
    for threads in (1, 2):
        with pytest.raises(sim.FairdiceError) as caught:
            sim.run(game, games=5_000_000, threads=threads)
        messages.add(str(caught.value))
    assert len(messages) == 1


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("def f(:", "line 1: invalid syntax"),
        ("import missing_module", "line 1: ModuleNotFoundError"),
        ("x = 1", "no such subclass of Game"),
        ("from simulator import *\nclass G(Game):\n    round = Count()", "cannot declare 'round'"),
        ("from simulator import *\nclass G(Game):\n    def _draw(self): pass", "cannot declare '_draw'"),
        ("from fairdice import *", "Import from `simulator`"),
        ("from simulator import *\nclass G(Game):\n    def turn(self): pass", r"line 3: .*def turn\(self, me\)"),
        ("from simulator import *\nclass G(Game):\n    pot = Count\n    def turn(self, me): pass", "with the brackets"),
    ],
)
def test_files_that_cannot_be_loaded(source, told, write):
    with pytest.raises(sim.FairdiceError, match=told):
        sim.run(write("game.py", source))


IN_A_PROPERTY = (
    "class Dealt(Rules):\n    size = goal = Option(4)\n    @property\n    def deck(self):\n        return {}  # here"
)
IN_PREPARE = "\nclass Wild(Strategy):\n    def prepare(self, rules):\n        self.deck = {}  # here\n"


@pytest.mark.parametrize(
    "draw",
    [
        "random.sample(range(9), 9)",
        "random.Random().sample(range(9), 9)",
        "random.SystemRandom().sample(range(9), 9)",
        "np.random.permutation(9)",
        "np.random.default_rng().permutation(9)",
    ],
)
def test_chance_that_all_games_would_share_is_refused(draw, write):
    top = "import random\nimport numpy as np\n"
    in_rules = {"members": "rules = Dealt()", "top": top + IN_A_PROPERTY.format(draw)}
    for message in (
        fault(write, "me.out += DECK[0]", top=f"{top}DECK = {draw}  # here"),
        fault(write, "me.out += self.rules.deck[0]", **in_rules),
        fault(
            write,
            "self.go()",
            members="go = Choice()",
            top=top,
            strategy=IN_PREPARE.format(draw) + "    def go(self, view): return True\n",
        ),
    ):
        assert "Draw it in `setup`" in message


def test_a_generator_with_a_seed_makes_a_constant(write):
    game = write("game.py", small_game("me.out = LUCKY", top="import random\nLUCKY = random.Random(1).randint(1, 999)"))
    assert row(sim.run(game, games=10), "out")["value"] == 2 * random.Random(1).randint(1, 999)


@pytest.mark.parametrize("interpret", [False, True], ids=["compiled", "interpreted"])
def test_init_runs_before_the_setup(interpret, write):
    members = "def __init__(self):\n    super().__init__()\n    self.pot = 7\ndef setup(self):\n    self.pot *= 3"
    game = write("game.py", small_game("me.out = self.pot", members))
    assert row(sim.run(game, games=3, interpret=interpret), "out")["value"] == 2 * 21


def test_super_serves_a_record_that_may_be_of_several_classes(write):
    top = """
class Fighter(Record):
    swings = Count()
    def blow(self, game):
        return game.roll()
class Knight(Fighter):
    def blow(self, game):
        return super().blow(game) + 1
class Ogre(Fighter):
    def blow(self, game):
        return super(Ogre, self).blow(game) + 3
"""
    turn = "me.out = self.pick([self.knight, self.squire, self.ogre]).blow(self)"
    game = write("game.py", small_game(turn, "knight, squire, ogre = Knight(), Knight(), Ogre()", top))
    assert_near(row(sim.run(game, games=20_000), "out"), 2 * (3.5 + 5 / 3))


def test_slips_that_still_play_get_a_warning(write):
    game = write("game.py", small_game("self.seen.append(1)", "seen = []\ndef set_up(self): pass"))
    warnings = " ".join(sim.run(game, games=2, interpret=True).warnings)
    assert all(told in warnings for told in ("Did you mean 'setup'", "would not compile", "a tie among all seats"))


def test_twelve_seats_scores_and_sitting_out_for_good(write):
    score = "lowest_score_wins = True\ndef score(self, player):\n    return player.index // 3"
    result = sim.run(write("game.py", small_game("pass", score)), players=12, games=100)
    assert [row(result, "win_rate", seat)["value"] for seat in (1, 3, 4)] == [1 / 3, 1 / 3, 0]
    assert row(result, "score_mean", 12)["value"] == 3
    stuck = sim.run(write("game.py", small_game("me.sits_out = True")), rules={"goal": 10**6}, games=100)
    assert (row(stuck, "unfinished_rate")["value"], row(stuck, "turns_mean")["value"]) == (1, None)


def test_a_damaged_or_unwritable_cache_changes_nothing(tmp_path):
    def rows(cache):
        done = fairdice("run", PIG, "--games", 999, "--json", env={**os.environ, "FAIRDICE_CACHE": str(cache)})
        return json.loads(done.stdout)["rows"]

    expected = rows(tmp_path / "cache")
    for file in (tmp_path / "cache").rglob("*.bin"):
        file.write_bytes(file.read_bytes()[:-200] + bytes(200))
    (tmp_path / "file").touch()
    assert rows(tmp_path / "cache") == rows(tmp_path / "file" / "cache") == expected


def test_games_names_the_strategy_that_does_not_compile(write):
    source = small_game("me.points += self.go()", "go = Choice()") + textwrap.dedent("""
        class Plain(Strategy):
            def go(self, view):
                return True

        class Wary(Strategy):
            def go(self, view):
                try:
                    return 1 // view.pot > 0
                except ZeroDivisionError:
                    return False
        """)
    told = " ".join(fairdice("games", write("game.py", source)).stdout.split())
    assert re.search(r"With wary .* cannot be compiled at all.*game\.py, line \d+", told), told
    assert "With plain or random it takes the vector path." in told
