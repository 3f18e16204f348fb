"""Which cards a person's seat has seen. A compiled position follows the match, so a person knows what a bot would."""

from collections import deque
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from simulator._bots.playing import SeatedBots
from simulator._engine.match import Match
from simulator._machine.stepper_layout import Stop
from simulator._model.design import Design
from simulator._model.features import may_keep_cards_unseen
from simulator._model.schema import Path
from simulator._position.compiled import CompiledPosition
from simulator._position.contract import Step
from simulator._position.game import CompiledGame, NotCompiled
from simulator._position.state_map import StateMap
from simulator._position.traits import sites_with_open_answers


@dataclass(frozen=True)
class SeenCards:
    words: np.ndarray  # For each word of the state, whether the seat has seen it.
    face_down: frozenset[Path] = frozenset()
    face_down_fields: frozenset[tuple[str, str]] = frozenset()  # Of objects, by class. State has no class.
    has_unseen_variables: bool = False  # The rules hold a card or a roll that the seat may not have seen.


@lru_cache(maxsize=2)
def _compiled(design: Design) -> CompiledGame | None:
    if isinstance(design.bot_slot.bots, SeatedBots):
        return design.bot_slot.bots.game
    try:
        return CompiledGame.of(design)
    except NotCompiled:
        return None


@lru_cache(maxsize=2)
def open_choices(design: Design) -> frozenset[str]:
    """Those whose answer every seat can tell from what follows, wherever they are asked."""
    if not (game := _compiled(design)):
        return frozenset()
    stepper, open_sites = game.stepper, sites_with_open_answers(game)
    closed = {
        site.choice for at, site in enumerate(stepper.sites) if site.kind is Stop.QUESTION and at not in open_sites
    }
    return frozenset(choice.name for at, choice in enumerate(stepper.choices) if at not in closed)


class KnownCards:
    def __init__(self, match: Match, seat: int) -> None:
        self._match, self._seat = match, seat
        self._is_needed = may_keep_cards_unseen(match.design.game, match.design.layout.schema)
        game = _compiled(match.design) if self._is_needed else None
        self._position = CompiledPosition(game).start(match.seed, match.number, last_turn=0) if game else None
        self._answers = deque[Step]()

    def hear(self, answer: Step) -> None:
        self._answers.append(answer)

    def at_the_start(self) -> SeenCards:
        return SeenCards(StateMap.of(self._match.design).open_to(self._seat))

    def now(self, is_at_a_question: bool = False) -> SeenCards:
        """After the setup, after a turn, or at a question."""
        position, match = self._position, self._match
        if not position:
            return self._by_declarations()
        self._catch_up(position, match.game._turns + is_at_a_question)
        words, seeing = match.words(), position.game.stepper.seeing
        declared = position.game.state.open_to(self._seat)
        for path, followed in seeing.followed.items():
            declared[position.game.state.blocks[path].words] &= not followed.is_face_down
        return SeenCards(
            declared | (position.known_to(self._seat) & (position.state[: len(words)] == words)),
            frozenset(path for path, followed in seeing.followed.items() if followed.is_face_down),
            frozenset(seeing.face_down_fields),
            is_at_a_question and any(position.site.chance_locals.values()),
        )

    def _catch_up(self, position: CompiledPosition, turns: int) -> None:
        while True:
            if position.can_go_on and position.turns < turns:
                position.go_on(turns)
            elif self._answers and not position.has_stopped:
                position.step(self._answers.popleft())
            else:
                return

    def _by_declarations(self) -> SeenCards:
        """Of rules that shuffle and do not compile, no pile is shown unless it is face up."""
        layout = self._match.design.layout
        words = StateMap.of(self._match.design).open_to(self._seat)
        piles = (leaf for leaf in layout.schema.leaves if self._is_needed and leaf.in_pile)
        face_down = [leaf for leaf in piles if not (leaf.lists[-1]._face_up or leaf.hidden)]
        for leaf in face_down:
            words[layout.span(leaf)] = False
        return SeenCards(words, frozenset(leaf.path for leaf in face_down))
