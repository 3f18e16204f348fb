"""Seeded random rules, full of nested branches and loops: every compiled path must do what Python does."""

import os
import random

import pytest
from helpers import rows_on_each_path, small_game

from simulator._model.design import Plan

NAMES = "abc"


class Writer:
    def __init__(self, seed):
        self.random, self.loops = random.Random(seed), 0

    def pick(self, *options):
        chosen = self.random.choice(options)
        return chosen() if callable(chosen) else chosen

    def number(self, depth=2):
        if depth == 0:
            return self.pick(
                *NAMES, *NAMES, "self.roll()", "self.rules.size", "me.points", "me.debt", "me.index", "len(items)",
                "len(self.deck)", lambda: str(self.random.choice([0, 1, 2, 3, -2, 7, 100, 300])),
            )  # fmt: skip
        x, y = self.number(depth - 1), self.number(self.random.randrange(depth))
        return self.pick(
            x, f"({x} + {y})", f"({x} - {y})", f"({x} % 9 * {y})", f"({x} // (abs({y}) + 1))", f"({x} % -5)",
            f"min({x}, {y})", f"max({x}, {y})", f"({x} & {y})", f"({x} ^ {y})", f"({x} >> {y} % 9)", f"(1 << {x} % 5)",
            f"self.cells[{x} % 6]", f"self.row[{x} % 4 - 4]", f"self.grid[{x} % 3][{y} % 4]", f"TABLE[{x} % 30]",
            f"self.players[{x} % 2].points", f"fixed[{x} % 3]", f"sum(v for v in items if v > {x})",
            f"int({x} * self.rules.rate)", f"round({x} / 4)", f"max(items, default={x})",
            lambda: f"({x} if {self.test(depth - 1)} else {y})",
        )  # fmt: skip

    def test(self, depth=1):
        x, y = self.number(depth), self.number(0)
        simple = [
            f"{x} < {y}",
            f"{x} >= {y}",
            f"{x} % 3 == 1",
            "self.roll() > 3",
            "self.rules.mode == 'a'",
            f"{x} in items",
        ]
        if depth == 0:
            return self.pick(*simple, "me.index == 0")
        return self.pick(
            *simple, lambda: f"({self.test(0)} {self.pick('and', 'or', 'and not')} {self.test(depth - 1)})"
        )

    def statement(self, depth, in_loop):
        name, x, y = self.pick(*NAMES), self.number(), self.number(1)
        simple = [
            [f"{name} = {x} % 500 - 20"],
            [f"{name} = {x} % 50"],
            [f"me.points = {x} % 100"],
            [f"me.debt = {x} % 90 - 45"],
            [f"self.cells[{x} % 6] = {y} % 200"],
            [f"self.grid[{x} % 3][{y} % 4] += 1"],
            [f"self.row[{x} % 4] = {y} % 7"],
            [f"self.players[{x} % 2].points += 1"],
            [f"fixed[{x} % 3] = {y} % 40"],
            [f"me.out += {x} % 11"],
            ["if len(items) < 9:", f"    items.append({x} % 60)"],
            ["if items:", f"    {name} = items.pop()"],
            ["if len(self.deck) < 30:", f"    self.deck.append({y} % 70 - 5)"],
            ["if self.deck:", f"    {name} = self.deck.pop(0)"],
        ]
        if depth == 0 or self.random.random() < 0.4:
            return self.random.choice(simple)
        self.loops += 1
        counter = f"i{self.loops}"
        items = self.pick("range(3)", "range(self.rules.size)", f"range({y} % 4)", "self.row", "range(20, 0, -7)")
        heads = [
            [f"if {self.test()}:"],
            [f"if {self.test()}:"],
            [f"for {name} in {items}:"],
            [f"{counter} = 0", f"while {counter} < 4 and {self.test()}:", f"    {counter} += 1"],
        ]
        head = self.random.choice(heads)
        is_loop = not head[0].startswith("if")
        lines = head + self.block(depth - 1, in_loop or is_loop)
        return lines + (
            ["else:", *self.block(depth - 1, in_loop)] if self.random.random() < (0.15 if is_loop else 0.5) else []
        )

    def block(self, depth, in_loop):
        lines = [line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth, in_loop)]
        if self.random.random() < 0.3:
            leave = self.pick("return a + len(items)", *["break", "continue"] * in_loop)
            lines += [f"if {self.test()}:", f"    {leave}"] if self.random.random() < 0.7 else [leave]
        return [f"    {line}" for line in lines]

    def source(self):
        body = [f"    {line}" for _ in range(5) for line in self.statement(3, False)]
        start = ["def play(self, me, a, b, c):", "    items, fixed = [], [1, 2, 3]"]
        members = "\n".join([*start, *body, "    return a + 3 * b + 5 * c + sum(items) + sum(fixed)"])
        turn = "me.out += (self.play(me, self.roll(), 2, me.points) + sum(self.cells) + sum(self.deck) + me.debt) % 97"
        return small_game(turn, members, top="TABLE = [n * n % 41 for n in range(30)]")


@pytest.mark.parametrize("seed", range(int(os.environ.get("FAIRDICE_PROGRAMS", 24))))
def test_all_paths_agree(seed, write):
    # The default size is compiled in, and any other is read at run time.
    design = Plan.of(write("game.py", Writer(seed).source()), rules={"size": 4 + seed % 2}).design()
    _, feedback = rows_on_each_path(design, games=400, interpreted=8, lanes=(16, 32, 64)[seed % 3])
    assert feedback.replayed < 400, "the lanes gave up, so they were not tested"
