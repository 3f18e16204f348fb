"""Code that the lanes run in another form than it is written: like arms once, and a main loop with pauses."""

from pathlib import Path

import pytest
from helpers import CANT_STOP, PIG, ROOT, TOWN, rows_on_each_path, small_game
from judge import plain_python

from simulator._engine.chunks import Fault, Feedback
from simulator._engine.session import Session
from simulator._model.design import Plan

HEAVY = "for _ in range(3):\n        self.cells = [(cell + self.roll()) % 50 for cell in self.cells]"


def programs(design):
    with Session(1, lanes=32) as session:
        plain, vector = session.kernels(design).tiers.top_tier()
    return plain.program, vector.program


def pauses(design):
    """Every vector kernel counts its lanes once, to tell when to refill them."""
    return programs(design)[1].text.count("call i64 @llvm.ctpop.i64") > 1


def assert_plays_as_python(file, players=2, lanes=32, games=200, strategy="random"):
    settings = {"players": players, "strategy": [strategy] * players}
    design = Plan.of(file, **settings).design()
    rows, feedback = rows_on_each_path(design, games, interpreted=2, lanes=lanes)
    source = Path(file).read_text(encoding="utf-8")
    assert rows.tolist() == [plain_python.row(source, **settings, seed=7, number=n) for n in range(games)]
    assert feedback.replayed < games / 20
    return design


def test_a_hundred_cards_of_one_form_take_the_lanes_a_tenth_of_the_code():
    plain, vector = programs(assert_plays_as_python(ROOT / "tests/games/slow/hundred_cards.py", 4, strategy="S"))
    assert vector.size < plain.size / 10


def ladder(keys, arm, joint="", start="card = self.roll(6)"):
    return f"{start}\n" + joint.join(f"if card == {key}:\n    {arm.format(n + 1)}\n" for n, key in enumerate(keys))


@pytest.mark.parametrize(
    "turn",
    [
        ladder([1, 2, 3, 2, True], "me.out += {}"),
        ladder([1, 2, 3, 2, 5], "me.out += {}", "el") + "else:\n    me.out += 20",
        ladder([0, 1, 2, 3, 4], "card = {}; me.out += card"),
        ladder(
            range(5), "bump(); me.out += {}", start="card = self.roll()\ndef bump():\n    nonlocal card\n    card += 1"
        ),
        ladder(range(5), "me.out += sum(die * {} for die in self.cells) + 1; self.cells[1] = 2"),
        ladder(range(5), "me.out += sum(self.roll(300) for _ in range({}))"),
        ladder(range(5), "me.out += len('abcdefgh'[:{0}]) + len('{0}' * {0})"),
        ladder(
            [*(f"Card.{name}" for name in "ABCD")],
            "self.say('{0}'); me.out += {0}",
            "el",
            "card = self.pick(list(Card))",
        ),
    ],
    ids=["equal keys", "equal elifs", "rebound", "nonlocal", "generator", "loop", "words", "enum"],
)
def test_arms_that_only_look_alike_keep_their_meaning(turn, write):
    top = "from enum import Enum\nCard = Enum('Card', 'A B C D E')"
    assert_plays_as_python(write("game.py", small_game(turn, top=top)), lanes=16)


@pytest.mark.parametrize(("players", "lanes"), [(1, 16), (3, 64)])
def test_the_longest_turns_of_cant_stop_pause_and_go_on_with_their_own_dice(players, lanes):
    assert pauses(assert_plays_as_python(CANT_STOP, players, lanes, strategy="RuleOf28"))


def test_a_short_loop_is_not_worth_a_pause():
    assert not pauses(Plan.of(PIG).design())


@pytest.mark.parametrize(
    ("start", "end", "can_pause"),
    [
        ("if self.roll() == 1:\n    return\nlimit = self.roll(200) / 2", "me.out += int(limit) + self.roll()", True),
        ("limit = [self.roll(), 3]", "me.out += limit[0]", False),
        ("limit = self.roll()\ndef late():\n    return limit", "me.out += late()", False),
        ("if self.round == 2 and me.out < 40:\n    self.extra_turn()", "me.out += 20", False),
        ("me.sits_out = self.roll() == 1", "self.players[0].sits_out = False", False),
    ],
    ids=["numbers", "list", "closure", "extra turns", "sitting out"],
)
def test_lanes_pause_only_if_all_that_the_turn_holds_can_be_put_by(start, end, can_pause, write):
    turn = f"{start}\ntotal = 0\nwhile self.roll() > 1:\n    total += self.roll()\n    {HEAVY}\nme.out += total\n{end}"
    assert pauses(assert_plays_as_python(write("game.py", small_game(turn)))) == can_pause


def test_a_rare_endless_turn_is_found_although_its_lane_keeps_pausing(write):
    turn = f"is_stuck = self.roll(20_000) == 1\nwhile self.roll() > 1 or is_stuck:\n    {HEAVY}"
    game = write("game.py", small_game(turn))
    design = Plan.of(game).design()
    assert pauses(design)
    with Session(1, lanes=32) as session:
        kernels = session.kernels(design)
        source = kernels.tiers.source(design, kernels.tiers.top_tier())
        with pytest.raises(Fault) as fault:
            source.rows(7, 0, 20_000, session.stop, Feedback())
    assert "never ends" in kernels.scalar.checks[fault.value.site].reason


@pytest.mark.parametrize("lanes", [16, 32, 64])
def test_sums_and_differences_of_bytes_are_right_on_both_sides_of_255(lanes, write):
    turn = """a, b, c, d = (self.roll(120) for _ in range(4))
total, more = a + b + c + d, max(a - b, 0) + max(0, c - 100)
self.cells[self.roll(3) - 1] = min(total, 99) + (total > 254) + (total >= 255) + (total < 256) + (200 <= total)
if total < 120:
    self.cells[0] = total
me.out += sum(self.cells) + more + (total - 300 > 0) + (total & 15) + max(total - 250, 0) + (total == 255)"""
    assert_plays_as_python(write("game.py", small_game(turn)), lanes=lanes)


@pytest.mark.parametrize("game", [CANT_STOP, TOWN], ids=["with pauses", "with a deck"])
def test_lanes_that_are_kept_in_step_play_the_same_games(game):
    design = Plan.of(game).design()
    with Session(1) as session:
        tiers = session.kernels(design).tiers
        tier = tiers.top_tier(is_unoptimised=True)
        kinds = [tier._replace(vector=None), tier._replace(vector=tier.vector._replace(is_in_step=True))]
        one_by_one, in_step = (tiers.source(design, each).rows(3, 0, 300, session.stop, Feedback()) for each in kinds)
    assert in_step.tolist() == one_by_one.tolist()


@pytest.mark.parametrize("lanes", [16, 64])
def test_small_numbers_are_divided_as_in_python_whatever_their_signs(lanes, write):
    turn = """a, b, big = self.roll(255) - 128, self.roll(21) - 11, self.roll(30_000) * 139 - 2_000_000
b = b if b else 7
self.cells = [abs(part) % 97 for part in (a // 3, a % 7, a // b, a % b, big // b, big // 1000)]
me.out += sum(self.cells) + abs(big % (a if a else 5)) + abs((big + 4_000_000) // (b * b))"""
    assert_plays_as_python(write("game.py", small_game(turn)), lanes=lanes)


@pytest.mark.parametrize("lanes", [32, 64])
def test_long_piles_and_lists_are_right_whether_the_lanes_are_close_together_or_far_apart(lanes, write):
    turn = """self.deck = [card for card in range(40) if card < 36 or self.roll() > 2]
self.shuffle(self.deck)
me.out += self.deck.pop() + self.deck[self.roll(30) - 1] + self.deck[-self.roll(9)]
kept = [card for card in self.deck if card % 7]
kept.insert(self.roll(20), 50)
me.out += kept.pop(self.roll(25)) + kept[-1] + kept.index(max(kept))"""
    assert_plays_as_python(write("game.py", small_game(turn)), lanes=lanes)
