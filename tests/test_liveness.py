"""Which variables are still needed where: on random graphs against a search of all paths, and in games."""

import random

import pytest
from helpers import small_game

from simulator._compiler.ir import instructions as ir
from simulator._compiler.ir.builder import Builder
from simulator._compiler.ir.emitter import STATE
from simulator._compiler.stepper.graph import Graph
from simulator._compiler.tracing import trace_stepper
from simulator._machine.stepper_layout import Stop
from simulator._model.design import Plan

BLOCKS, CELLS, WORDS = 8, 4, 3


@pytest.mark.parametrize("seed", range(40))
def test_a_variable_is_live_where_some_path_reads_it_before_overwriting_it(seed):
    luck, code = random.Random(seed), Builder(1)
    cells, labels = [code.alloca(ir.I64) for _ in range(CELLS)], [code.label() for _ in range(BLOCKS)]
    state, unknown = (
        code.at_entry(ir.Offset(ir.POINTER, (STATE, ir.Constant(ir.I64, 0)), ir.I8)),
        ir.FunctionParameter(ir.I64, "n"),
    )
    uses, successors = [], []  # By block: (is_read, variable) in order, and where it leads.
    code.do(ir.Branch(ir.VOID, (), (labels[0],)))
    for label in labels:
        code.lines.append(label)
        uses.append([])
        for _ in range(luck.randrange(5)):
            is_read, variable = luck.random() < 0.4, luck.choice([*cells, *range(WORDS), "any word"])
            pointer = (
                variable
                if variable in cells
                else code.offset(state, ir.I64, unknown if variable == "any word" else variable)
            )
            code.load(ir.I64, pointer) if is_read else code.store(0, pointer)
            # A store to a word that is not known overwrites none for sure.
            uses[-1] += (
                [(is_read, word) for word in range(WORDS * is_read)]
                if variable == "any word"
                else [(is_read, variable)]
            )
        successors.append(luck.sample(range(BLOCKS), luck.choice([0, 1, 2, 2])))
        targets = tuple(labels[at] for at in successors[-1])
        code.do(ir.Branch(ir.VOID, (unknown,) * (len(targets) - 1), targets)) if targets else code.return_(0)

    def is_live(variable, block, seen):
        first = next((is_read for is_read, used in uses[block] if used == variable), None)
        if first is not None:
            return first
        return any(is_live(variable, other, seen | {other}) for other in successors[block] if other not in seen)

    graph = Graph(code.entry, code.body, {}, {state: range(WORDS)})
    for block in graph.blocks[1:]:
        at = labels.index(block.label)
        expected = {variable for variable in [*cells, *range(WORDS)] if is_live(variable, at, {at})}
        assert set(graph.listed(block.live_in)) == expected


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        ("a, b = self.roll(), self.roll()\nme.points += b\nif self.dare():\n    me.points += a", {"a"}),
        ("a = self.roll()\nme.points += a\nself.dare()\na = self.roll()\nme.points += a", set()),
        ("a = b = 0\nwhile self.dare():\n    a += b + 1\n    b = self.roll()\nme.points += a", {"a", "b"}),
        ("a = [0, 0]\na[self.roll(2) - 1] = 1\nself.dare()\nme.points += a[self.roll(2) - 1]", {"a", "a length"}),
        ("a = [0, 0]\na[self.roll(2) - 1] = 1\nme.points += a[0]\nself.dare()", set()),
    ],
)
def test_a_question_keeps_the_locals_that_are_read_after_it(turn, expected, write):
    stepper = trace_stepper(Plan.of(write("game.py", small_game(turn, "dare = Choice()"))).design())
    (site,) = (site for site in stepper.sites if site.kind is Stop.QUESTION)
    names = {local.name.removeprefix("turn: ").partition(" (")[0] for local in site.live}
    assert {name for name in names if name.split()[0] in ("a", "b") and name != "a value"} == expected
