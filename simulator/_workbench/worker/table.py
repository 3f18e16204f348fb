"""One game to step through, or to play from a seat."""

import json
import re
from dataclasses import dataclass, replace
from functools import lru_cache

from simulator._commands.replay.figures import KINDS, game_number, game_of_kind
from simulator._commands.replay.interactive import Answer, play_interactively
from simulator._commands.replay.interactive_words import SittingTold, tell_interactive
from simulator._commands.shared import bots
from simulator._engine.match import GameFault
from simulator._errors import FairdiceError
from simulator._model.design import MOST_GAMES, Design
from simulator._model.learned import EXPERT, Learned
from simulator._model.parsing import whole_number
from simulator._present.page_words import for_the_page, in_page_words
from simulator._present.sentences.about import about, who_plays
from simulator._present.terms import choice_told, spaced
from simulator._workbench.messages import Json, Request
from simulator._workbench.worker.answers import Replies
from simulator._workbench.worker.draft import Draft
from simulator._workbench.worker.why import Why, why_of

_MOST_SCENES = 2000


@dataclass(frozen=True)
class GameView:
    told: SittingTold
    number: int
    seat: int | None  # From 1.
    answers: list[Answer]
    with_hints: bool
    subject: str
    warnings: list[str]
    notes: list[str]
    command: str
    why: Why | None = None  # Of a watched game. It comes a little later.


def table(request: Request) -> Replies:
    draft, details = Draft(request).live(), request.details
    settings, number = draft.settings, details.get("number", 0)
    seat = None if details.get("seat") is None else whole_number("seat", details["seat"], 1, settings.plan.players)
    with_hints, answers = bool(seat and details.get("with_hints")), _answers(details.get("answers", []))
    design, warnings = _seated(request.game, request.edition, json.dumps(request.edits), seat if with_hints else None)
    if number in KINDS:
        try:
            with draft.call().session as session:
                number = game_of_kind(session, settings, settings.plan.design(), str(number))
        except GameFault as fault:  # Then the game to watch is the one that fails.
            if seat or fault.seed is None:
                raise
            settings, number = replace(settings, seed=fault.seed), fault.number
    number = game_number(number, MOST_GAMES)
    game = play_interactively(design, settings.seed, number, seat - 1 if seat else None, answers)
    told = tell_interactive(game)
    told = replace(told, scenes=[replace(scene, text=_story_in_words(scene.text, design)) for scene in told.scenes])
    context = about(settings, [design], [], who_plays(settings.plan.design()), warnings, {})
    if not seat and len(told.scenes) > _MOST_SCENES:
        told = replace(told, scenes=told.scenes[:_MOST_SCENES])
        context = context.warning_of(f"Only the first {_MOST_SCENES:,} steps are shown. The command below prints all.")
    other_seed = {} if settings.seed == draft.settings.seed else {"seed": settings.seed}
    command = "" if seat else draft.command("replay", number=number, games=None, **other_seed)
    warnings, notes = (for_the_page(texts).texts for texts in (context.warnings, context.notes))
    notes += bots.unpractised_notes([design])
    view = GameView(told, number, seat, answers, with_hints, in_page_words(context.subject), warnings, notes, command)
    yield "play" if seat else "watch", view
    if not (seat or game.fault):
        with draft.call().session as session:
            why = why_of(session, settings, game)
        yield "watch", replace(view, why=why)


def _story_in_words(text: str, design: Design) -> str:
    """With a choice's description for its name, and an enum's member in small letters."""

    def told(chose: re.Match[str]) -> str:
        if chose[1] not in design.game._choices:
            return chose[0]
        return f"hooses {choice_told(design, chose[1]).strip('“”')}: {spaced((chose[2] or '').lower())}"

    return in_page_words(re.sub(r"hooses (\w+): ([A-Z][A-Z_]{2,}\b)?", told, text))


def _answers(given: Json) -> list[Answer]:
    answers: list[Answer] = []
    for answer in given if isinstance(given, list) else [None]:
        if not isinstance(answer, int | list):
            raise FairdiceError("The page has sent something else than answers. Reload it.")
        answers.append([bool(flag) for flag in answer] if isinstance(answer, list) else answer)
    return answers


@lru_cache(maxsize=2)
def _seated(game: str, edition: int, edits: str, advised_seat: int | None) -> tuple[Design, list[str]]:
    """Kept from move to move, since a learned bot takes seconds to load and test."""
    draft = Draft(Request("table", game, edition, json.loads(edits))).live()
    design = draft.settings.plan.design()
    if advised_seat:
        line_up, adviser = list(design.line_up), Learned(adapts="rules" not in draft.keywords)
        line_up[advised_seat - 1] = next(
            (strategy for strategy in line_up if isinstance(strategy, Learned)), adviser
        )._at(EXPERT)
        design = replace(design.plan, strategies=tuple(line_up)).design()
    call = draft.call(lanes=1)
    with call.session as session:
        session.seat([design])
    return design, bots.warnings_of(call.bot_pool)
