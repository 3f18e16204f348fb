"""The tracer of a game: Python, with the game's state and the referee's few primitives."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NoReturn, cast

import numpy as np

from simulator._compiler.game import dice_values, shuffling
from simulator._compiler.game.board import StateAddress, StateBoard
from simulator._compiler.game.bot_calls import BotCalls
from simulator._compiler.game.dice import COUNTERS, Draws
from simulator._compiler.game.facts import GameFacts
from simulator._compiler.game.inputs import KernelInputs
from simulator._compiler.game.pauses import Pause, pause_for
from simulator._compiler.game.recipe import Recipe, Strategies
from simulator._compiler.game.settings import RulesInForce, RuntimeSetting, Seated
from simulator._compiler.game.state import State, StateRecord
from simulator._compiler.ir import arithmetic as ar
from simulator._compiler.ir.builder import Refusal
from simulator._compiler.ir.code import Code
from simulator._compiler.ir.number import INT, Num, Whole, bounds, is_varying
from simulator._compiler.ir.widths import Profile
from simulator._compiler.python import sequences, source
from simulator._compiler.python.constant_arrays import ConstantArray, as_grid
from simulator._compiler.python.effects import DICE
from simulator._compiler.python.python_tracer import PythonTracer
from simulator._compiler.python.tracer import HeapObject
from simulator._compiler.python.values import (
    Bound,
    Changeable,
    Computed,
    Indexable,
    Made,
    Primitive,
    Site,
    TaggedUnion,
    Value,
    cases_of,
    constant,
    described,
    is_a,
    is_static,
)
from simulator._model import order, referee
from simulator._model.chance import no_probability_message
from simulator._model.declarations import Choice, Subset
from simulator._model.design import Design
from simulator._model.game import Game
from simulator._model.menus import Menu
from simulator._model.random_functions import game_in_play
from simulator._model.schema import ITEM, PLAYER
from simulator._model.state import Purpose, Record, start_of_made


def _is_a_draw(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(value=ast.Name("self"), attr="roll" | "pick" | "chance"):
            return True
    return False


def _line_up(design: Design, strategies: Strategies) -> list[int]:
    return [strategies.index(type(strategy)) for strategy in design.line_up]


def _mistake_chances(design: Design, strategies: Strategies) -> list[int]:
    return [*design.mistake_chances, referee.CERTAIN]  # The last keeps the range the same in every design.


class GameTracer(PythonTracer):
    board_type: type[StateBoard] = StateBoard

    def __init__(self, code: Code, facts: GameFacts, profile: Profile, recipe: Recipe) -> None:
        super().__init__(code, facts, profile)
        self.recipe, game = recipe, recipe.designs[0].game
        self.inputs, self.dice, self.bots = KernelInputs(self, recipe), Draws(self), BotCalls(self)
        self.board = board = self.board_type(self, facts, self.inputs, recipe)
        self._notes = board.after_position(recipe.intervention.words) if recipe.intervention else None
        put = Primitive(GameTracer._put, methods=(("together", Primitive(GameTracer._put_together)),))
        members: dict[str, Value] = {name: Bound(put, (choice,)) for name, choice in game._choices.items()}
        self.state = State(board, members | {"rules": RulesInForce(RuntimeSetting(board, type(game.rules)))})
        self.game = StateRecord(self.state.root)
        self.seat: Whole = 0
        self.counters = COUNTERS.values()
        self.pause = pause_for(self, facts, self.dice, recipe.designs[0])
        self._strategies = [RuntimeSetting(board, cls, position) for position, cls in enumerate(recipe.strategies)]
        self._tables: dict[int, tuple[Value, ConstantArray | None]] = {}
        self.narration_calls.append(Game.say)
        self.classes += [*board.schema.record_classes, *recipe.strategies]
        self.primitives = {
            getattr(Game, name): Primitive(getattr(type(self), name))
            for name in (
                *("_me", "_draw", "shuffle", "_consult", "_mistake_chance", "_note", "_total"),
                *("_is_followed_", "_think_", "_thought_flag_", "_hear_", "_hear_flag_"),
                *("_think_again_", "_intervention_", "_read_word_", "_write_word_", "_entry_"),
                *("_in_secret_", "_show_"),
            )
        }
        self.primitives[order.copy_of] = Primitive(GameTracer._copy_of)
        self.primitives |= dice_values.PRIMITIVES
        self.primitives[game_in_play] = Primitive(lambda t: self.game)

    def _copy_of(self, items: Value) -> Value:
        self.state.is_copying = True
        return items

    def table(self, constant: Value) -> ConstantArray | None:
        if not isinstance(constant, np.ndarray | list | tuple):
            return None
        if id(constant) not in self._tables:
            grid = as_grid(constant)
            if grid and grid.containers[0] is not np.ndarray:
                has_identities = len(grid.types) > 1 or len(grid.containers) > 1
                is_needed = len(constant) > sequences.MOST_CASES or not (has_identities and self.facts.keeps_identities)
                grid = grid if grid.numbers.size > sequences.SHORT and is_needed else None
            self._tables[id(constant)] = constant, self.inputs.constant(constant, grid) if grid else None
        return self._tables[id(constant)][1]

    def looked_up(self, constants: Sequence[Value]) -> Indexable | None:
        if self.facts.is_literal or self.facts.keeps_identities or not all(map(self._is_plain_data, constants)):
            return None
        self.facts.has_guesses = True
        key = "looked up", repr(constants)
        return Computed(lambda: len(constants), lambda index: self.inputs.looked_up(key, constants, index))

    def picked(self, constants: Sequence[Value], index: Whole) -> Value:
        return self.inputs.picked(constants, index)

    def new_object(self, cls: type, initialise: Callable[[HeapObject], object]) -> HeapObject:
        def with_start(new: HeapObject) -> None:
            node = self.node
            for name, field in cls._fields.items() if issubclass(cls, Record) else ():
                if field._purpose_ is Purpose.STATISTIC:
                    raise Refusal(
                        f"No result shows '{name}' of a record that is made in play. Declare it in the Player."
                    )
                self.node = node, name
                new.set_field(name, self.run(start_of_made, field, self.state.members["rules"]))
            self.node = node
            initialise(new)

        return self.state.heaps.new_object(cls, with_start)

    def lasting_list(self, origin: Site, kind: type) -> Made:
        return self.state.heaps.new_list(origin, kind)

    def _is_plain_data(self, value: Value) -> bool:
        if type(value) is tuple:
            return len(value) <= sequences.SHORT and all(map(self._is_plain_data, value))
        return abs(value) < 2**31 if isinstance(value, int) else isinstance(value, float | str | None)

    def ambient_changed_by(self, node: ast.AST) -> Sequence[str]:
        draws = self.state.asked is None and any(map(_is_a_draw, source.scope_nodes(node, with_comprehensions=True)))
        return [COUNTERS[referee.DICE]] if draws else []

    def pause_in(self, node: ast.While) -> Pause | None:
        return self.pause if self.pause and self.pause.resumes(node) else None

    def lifted(self, value: Value) -> Value:
        return self.board.tables.lifted(value)

    def before_changing(self, constant: Mapping[Value, Value]) -> NoReturn:
        self.state.before_changing(constant)

    def read(self, name: str) -> Whole:
        """One of the referee's own numbers."""
        return self.state.root.inner[name].column.load(StateAddress(()))

    def _player(self, seat: Whole) -> StateRecord:
        return StateRecord(self.state.root.inner["players"].inner[ITEM], [seat])

    def _put(self, choice: Choice, /, *arguments: Value, **keywords: Value) -> Value:
        name, what = choice.name, "items" if isinstance(choice, Subset) else "options"
        if self.state.asked is not None:
            raise Refusal(f"A strategy cannot put the choice '{name}'. To answer it, call self.{name}(view, options).")
        given = dict(zip((what, "player"), arguments, strict=False)) | keywords
        is_complete = what in given or not isinstance(choice, Subset)
        if len(given) < len(arguments) + len(keywords) or not given.keys() <= {what, "player"} or not is_complete:
            raise Refusal(choice._usage())
        for case in cases_of(given.get(what, ())):
            if is_a(case, np.ndarray, Iterator, Num, int) or isinstance(case, StateRecord):
                raise Refusal(
                    f"The {what} of '{name}' are a list, a tuple or a range, not {described(case)}. {choice._usage()}"
                )
        return self.ask(choice, given)

    def ask(self, choice: Choice, given: Mapping[str, Value]) -> Value:
        return self.call(choice._ask, self.game, choice.name, **given)

    def _put_together(self, choice: Choice, /, *arguments: Value, **keywords: Value) -> Value:
        def ask(t: GameTracer, game: Value, name: str, options: Value, player: Value) -> Value:
            return t._put(choice, options, player)

        if not 1 <= len(arguments) + len(keywords) <= 2 or not keywords.keys() <= {"players", "options"}:
            raise Refusal(f"Write self.{choice.name}.together(players, lambda player: options).")
        return self.call(referee.ask_together, Primitive(ask), self.game, choice.name, *arguments, **keywords)

    # The methods of Game that plain Python leaves to its match.

    def _me(self, game: Value) -> StateRecord:
        return self._player(self.seat if self.state.asked is None else self.state.asked)

    @property
    def _usual_stream(self) -> int:
        return referee.DICE if self.state.asked is None else referee.STRATEGY

    def _draw(self, game: Value, count: Value, stream: int | None = None) -> Whole:
        sides = self.whole(count, "A die has a whole number of sides or a list of faces, not {}.")
        return self.dice.draw(sides, self._usual_stream if stream is None else stream)

    def shuffle(self, game: Value, items: Value) -> None:
        if self.code.lanes > 1 and isinstance(items, Changeable) and is_a(items, list):
            items.allow_change(grows=False)
            length = items.length()
            if 1 < bounds(length)[1] <= shuffling.MOST_ITEMS and (rows := items.rows_to_reorder()):
                shuffling.shuffle(self.dice, rows, length, self._usual_stream)
                return
        self.run(Game.shuffle, game, items)

    def _in_secret_(self, game: Value, draw: Value, argument: Value) -> Value:
        return self.call(draw, game, argument)

    def _show_(self, game: Value, shown: Value, seats: Whole) -> None:
        self.state.allow_change(self.board.schema.root)

    def _for_the_seat(self, player: Value, compute: Callable[[Whole], Value]) -> Value:
        """Calls `compute` with the player's seat as a number that all lanes share."""
        if isinstance(player, TaggedUnion):
            return self.by_cases(player, lambda case: self._for_the_seat(case, compute))
        if not (isinstance(player, StateRecord) and player.storage.part.path == PLAYER):
            self.wrong(f"A choice is put to a player, not to {described(player)}.")
        (seat,) = player.numbers

        def from_(first: int) -> Value:
            if first == self.board.design.players - 1:
                return compute(first)
            return self.either(ar.equal(seat, first), lambda: compute(first), lambda: from_(first + 1))

        return from_(0) if is_varying(seat) else compute(seat)

    def _consult(self, game: Value, choice: str, options: Value, player: Value) -> Value:
        def ask(seat: Whole, position: int = 0) -> Value:
            def answer() -> Value:
                return self._answer(Seated(self._strategies[position], [seat]), choice, options)

            if position == len(self._strategies) - 1:
                return answer()
            seated = cast(Whole, self.inputs.by_seat("line-up", _line_up, seat))
            return self.either(ar.equal(seated, position), answer, lambda: ask(seat, position + 1))

        return self._for_the_seat(player, ask)

    def _answer(self, strategy: Seated, choice: str, options: Value) -> Value:
        method, node = strategy.cls._answer(self.board.design.game, choice), self.node
        assert method
        self.node, self.state.asked, self.read_only_before = (
            strategy.storage.key,
            strategy.numbers[0],
            self.effects.now(),
        )
        try:
            return self.call(method, *[strategy, self.game, options][: referee.argument_count(method)])
        finally:
            self.node, self.state.asked, self.read_only_before = node, None, None

    def _mistake_chance(self, game: Value, player: Value) -> Value:
        if not self.recipe.has_mistakes:
            return 0
        return self._for_the_seat(player, lambda seat: self.inputs.by_seat("mistakes", _mistake_chances, seat))

    def _note(self, game: Value, what: str, value: Value, player: Value = None) -> None:
        if what != "chance" or player is not None:
            return
        if isinstance(value, int | float) and value > 1:
            self.warn(no_probability_message(value))
        elif isinstance(value, Num) and value.kind == INT and value.high > 1:
            self.warn(no_probability_message(None))

    def _is_followed_(self, game: Value) -> bool:
        return self.recipe.has_bots

    def _think_(self, game: Value, options: Whole) -> Whole:
        return self.bots.think(options)

    def _think_again_(self, game: Value, options: Whole) -> Whole:
        return self.bots.think_again(options)

    def _thought_flag_(self, game: Value, index: Whole) -> Value:
        return self.bots.flag(index)

    def _hear_(self, game: Value, answer: Whole) -> None:
        self.bots.hear(answer)

    def _hear_flag_(self, game: Value, index: Whole, flag: Whole) -> None:
        self.bots.put_flag(index, flag)

    def _intervention_(self, game: Value) -> Value:
        return self.recipe.intervention

    def _read_word_(self, game: Value, place: Whole) -> Whole:
        assert self._notes
        self.effects.read(DICE)
        return self._notes.load([place])

    def _write_word_(self, game: Value, place: Whole, number: Whole) -> None:
        assert self._notes
        self.effects.change(DICE)
        self._notes.store([place], number)

    def _entry_(self, game: Value, menu: Menu, option: Value, chooser: Whole) -> Value:
        def of(case: Value) -> Value:
            case = constant(self.lifted(case))
            return menu.entry_of(case, 0) if is_static(case) else self.run(Menu.entry_of, menu, case, chooser)

        return self.by_cases(option, of)

    def _total(self, game: Value, event: str) -> Whole:
        column = self._player(0).storage.inner[event].column
        total: Whole = 0
        for seat in range(1 if column.is_pooled else self.board.design.players):
            total = ar.add(total, column.load(StateAddress((seat,)), updating=True))
        self.widths.note(total, column.leaf.path)  # In lanes the seats may share one cell.
        return total
