"""Plays games as plain Python, and notes at each question what a rule could see, and the bot's values."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from simulator._bots.config import SEARCH
from simulator._bots.native.layout import MOST_CANDIDATES
from simulator._bots.playing import BotFollower
from simulator._commands.explain.option_terms import OptionTerms
from simulator._commands.explain.rules import About, Recipes, Term
from simulator._commands.explain.source import Writer, is_called_for, terms_of_a_target
from simulator._commands.explain.vocabulary import Vocabulary
from simulator._engine.match import Match
from simulator._model.declarations import Subset
from simulator._model.design import Design
from simulator._model.game import Player
from simulator._model.menus import Entry, name_of
from simulator._model.strategy import Strategy

MOST_ITEMS = 10  # Of a subset. The bot notes no values for more.
_WORK_A_TURN, _WORK_A_QUESTION = 100, 60  # In terms worked out.
_SURVEY_QUESTIONS, _SURVEY_GAMES, _MOST_SEEN, _MOST_TURNS = 1500, 200, 3000, 1000
Listener = Callable[[Match, str, Sequence[Any], Player, object], None]  # Is told of a question and its answer.


class Watched(Match):
    """The bot weighs each question. It answers too, unless a `strategy` is given."""

    def __init__(self, design: Design, seed: int, number: int, listener: Listener, strategy: Strategy | None) -> None:
        super().__init__(design, seed, number)
        self._listener, self._strategy, self._questions = listener, strategy, 0

    def consult(self, choice: str, options: Any, player: Player) -> object:
        answer, self._questions = super().consult(choice, options, player), self._questions + 1
        self.asked = player
        if self._strategy and self._questions < SEARCH.long_turn:
            answer = getattr(self._strategy, choice)(self.game, options)
        if len(options) + isinstance(self.design.game._choices[choice], Subset) > 1:
            self._listener(self, choice, options, player, answer)
        self.asked = None
        return answer

    def watch(self, most_turns: int) -> None:
        with self._explaining():
            self.begin()
            while not self.game._stopped and self.game._turns < most_turns:
                self._questions = 0
                self.take_turn()


class Reader:
    """Works out some terms. One that ever fails, as on hidden state, or gives no number, is dropped."""

    def __init__(self, terms: Sequence[Term], writer: Writer) -> None:
        self.terms, self._writer = list(terms), writer
        self._rows: list[list[float]] = []
        self._flags = [True] * len(terms)
        self._names: dict[str, Any] = {"nan": np.nan}
        exec("\n".join(writer.helpers.values()), self._names)
        self._codes = [f"({term.code}) if {term.guard} else nan" if term.guard else term.code for term in terms]
        self._all = self._function(self._codes)

    def _function(self, codes: Sequence[str]) -> Callable[..., list[list[float]]]:
        result = f"[[{', '.join(codes)}] for option in things]"
        exec(
            "\n    ".join(["def read(view, options, things):", *self._writer.preamble(result), f"return {result}"]),
            self._names,
        )
        return self._names["read"]

    def read(self, view: object, options: Sequence[Any], things: Sequence[Any]) -> None:
        try:
            rows = self._all(view, options, things)
            for row in rows:
                sum(row)
        except Exception:
            self._codes = [code if self._works(code, view, options, things) else "nan" for code in self._codes]
            self._all = self._function(self._codes)
            rows = self._all(view, options, things)
        for row in rows if len(self._rows) < 100 else ():
            self._flags = [
                was and (type(value) is bool or value != value) for was, value in zip(self._flags, row, strict=True)
            ]
        self._rows += rows

    def _works(self, code: str, *arguments: object) -> bool:
        try:
            return all(isinstance(value, int | float) for (value,) in self._function([code])(*arguments))
        except Exception:
            return False

    def columns(self) -> dict[Term, np.ndarray]:
        """Without those that never vary, or that equal a simpler one."""
        table = np.array(self._rows, np.float64).reshape(len(self._rows), len(self.terms)).T
        found: dict[bytes, tuple[Term, np.ndarray]] = {}
        for term, code, is_flag, column in zip(self.terms, self._codes, self._flags, table, strict=True):
            known = column[~np.isnan(column)]
            if code != "nan" and len(known) and (known.min() < known.max() or term.about is About.MISSING):
                is_flag = term.is_flag or (is_flag and known.min() >= 0 and known.max() <= 1)
                found.setdefault(column.tobytes(), (replace(term, is_flag=bool(is_flag)), np.ascontiguousarray(column)))
        return dict(found.values())


class Targets(NamedTuple):
    reader: Reader
    masks: Reader  # Its one term has a bit for each item that a target calls for.
    listing: Callable[..., list[list[Any]]]
    counts: list[int]  # By question.


@dataclass
class Examples:
    """Of one choice."""

    position: Reader
    options: Reader
    targets: dict[Recipes, Targets]
    is_subset: bool
    counts: list[int] = field(default_factory=list)  # Of each question's options,
    values: list[np.ndarray] = field(default_factory=list)  # its answers' values; of a subset, by its bits,
    kinds: list[list[int]] = field(default_factory=list)  # and for each item of a subset the first one like it.

    def add(self, view: object, options: Sequence[Any], values: np.ndarray) -> None:
        self.position.read(view, options, [None])
        self.options.read(view, options, options)
        for targets in self.targets.values():
            things = list(targets.listing(view, options, [None])[0][0])
            targets.reader.read(view, options, things)
            targets.masks.read(view, options, things)
            targets.counts.append(len(things))
        self.counts.append(len(options))
        self.values.append(values)
        self.kinds += [[list(options).index(item) for item in options]] if self.is_subset else []


class Collector:
    def __init__(self, design: Design, vocabulary: Vocabulary, seed: int, calls_the_game: bool) -> None:
        self._design, self._seed, self.games = design, seed, 0
        seen, firsts, recipes = self._survey(option_terms := OptionTerms(vocabulary))
        of_options = {choice: option_terms.of(options) for choice, options in seen.items()}
        self.writer = Writer(
            vocabulary, {choice: _fallback(terms, firsts[choice]) for choice, terms in of_options.items()}
        )

        def reader(terms: Sequence[Term]) -> Reader:
            return Reader([term for term in terms if calls_the_game or not term.calls_the_game], self.writer)

        def targets(each: Recipes, things: list[Any]) -> Targets:
            mask = f"sum(({is_called_for(each, 'option')}) << at for at, item in enumerate(options))"
            masks = reader([Term(mask, About.MISSING)])
            terms = [*terms_of_a_target(each), *(term for term in option_terms.of(things) if term.about is About.FIELD)]
            return Targets(reader(terms), masks, masks._function([each.code]), [])

        self.by_choice = {
            choice: Examples(
                reader(vocabulary.of_position([term for term in terms if term.is_a_name and not term.is_card][:12])),
                reader(terms),
                {each: targets(each, things) for each, things in recipes[choice].items()},
                isinstance(design.game._choices[choice], Subset),
            )
            for choice, terms in of_options.items()
        }

    def _survey(
        self, terms: OptionTerms
    ) -> tuple[dict[str, list[Any]], dict[str, list[Any]], dict[str, dict[Recipes, list[Any]]]]:
        """By choice: some of its options, its first options, and for a subset what calls for its items."""
        seen, firsts = defaultdict[str, list[Any]](list), defaultdict[str, list[Any]](list)
        recipes: dict[str, dict[Recipes, list[Any]]] = defaultdict(dict)

        def note(match: Match, choice: str, options: Sequence[Any], player: Player, answer: object) -> None:
            seen[choice] += options[:MOST_CANDIDATES] if len(seen[choice]) < _MOST_SEEN else []
            firsts[choice].append(options[0])
            if isinstance(self._design.game._choices[choice], Subset) and len(firsts[choice]) < 100:
                match.asked = None
                for each, things in terms.recipes(match.game, player, options):
                    recipes[choice].setdefault(each, []).extend(things)

        for number in range(_SURVEY_GAMES):
            if sum(map(len, firsts.values())) < _SURVEY_QUESTIONS:
                Watched(self._design, self._seed, number, note, None).watch(_MOST_TURNS)
        return {choice: seen[choice] for choice in self._design.game._choices if choice in seen}, firsts, recipes

    def collect(self, work: float, most_turns: int, strategy: Strategy | None) -> None:
        """Whole games, until so many terms have been worked out."""
        done = 0

        def note(match: Match, choice: str, options: Sequence[Any], player: Player, answer: object) -> None:
            nonlocal done
            examples = self.by_choice.get(choice)
            if examples and len(options) <= (MOST_ITEMS if examples.is_subset else MOST_CANDIDATES):
                assert isinstance(match.follower, BotFollower)
                answers = 1 << len(options) if examples.is_subset else len(options)
                examples.add(match.game, options, match.follower.search.values[:answers].copy())
                done += _WORK_A_QUESTION + len(examples.position.terms) + len(options) * len(examples.options.terms)

        while done < work:
            match = Watched(self._design, self._seed, self.games, note, strategy)
            match.watch(most_turns)
            self.games, done = self.games + 1, done + _WORK_A_TURN * (match.game._turns + 5)


def _fallback(terms: Sequence[Term], firsts: Sequence[Any]) -> Term | None:
    """A pass or a no, or else the option that always comes first."""
    names = [term for term in terms if term.is_a_name]
    passes = (
        term for term in names if not term.is_card and (term.name == "False" or Entry("", term.name, 0).is_a_pass)
    )
    always = (term for term in names if {name_of(first) for first in firsts} == {term.name})
    return next(passes, None) or next(always, None)
