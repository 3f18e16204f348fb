"""A game that is watched or played by hand: its scenes, its question and the hint."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from itertools import compress, groupby, takewhile
from typing import TypeVar

from simulator._commands.replay.figures import Rolled, RoundEnds, Shown, as_plain
from simulator._commands.replay.interactive import Answer, InteractiveGame, Scene
from simulator._commands.replay.open_changes import open_changes
from simulator._commands.replay.pieces import Piece, is_named_as_dice
from simulator._commands.replay.visible_state import Spot, VisibleState, cells_told
from simulator._commands.replay.words import WORTHS, ending, goals_of, has_words, stopped_told, story
from simulator._model.game import Player
from simulator._model.referee import show
from simulator._position.contract import Question
from simulator._present import words
from simulator._present.terms import spaced

T = TypeVar("T")
_MOST_HINTS, _MOST_DICE = 4, 12


@dataclass(frozen=True)
class SceneTold:
    heading: str
    text: str
    is_mine: bool
    changes: list[tuple[str, str, str | None]]  # A group, a name, and its value from now on.
    pieces: list[tuple[str, str, list[Piece] | None]]  # Likewise, for what lies on the table.
    dice: list[str]
    turn: int


@dataclass(frozen=True)
class Hint:
    answer: Answer
    text: str


@dataclass(frozen=True)
class QuestionTold:
    text: str
    options: list[str]
    details: list[str]  # For each option: its cells, if it is a row.
    is_subset: bool
    are_dice: bool
    hints: list[Hint]  # The best first.
    about_hints: str


@dataclass(frozen=True)
class SittingTold:
    scenes: list[SceneTold]
    question: QuestionTold | None
    ending: str
    faces: dict[str, list[str]]  # By a card's text: its title and its lines.
    roles: dict[str, str]  # By a seat's group.


def tell_interactive(game: InteractiveGame) -> SittingTold:
    design, scenes = game.design, game.scenes
    goals = goals_of(design)

    def told(scene: Scene, earlier: VisibleState | None) -> SceneTold:
        is_mine = game.seat is not None and scene.seat == game.seat + 1
        role = scene.state.roles.get(scene.seat - 1) if scene.seat else None
        mover = f"{role} in seat {scene.seat}" if role else f"seat {scene.seat}"
        heading = f"Turn {scene.turn}, {mover}" if scene.seat else "Then" if earlier else "Setup"
        parts = [story(scene.steps, has_words(scene.steps), scene.seat, goals)]
        if scene.is_in_part_secret and not is_mine:
            parts += open_changes(earlier, scene.state, scene.seat) if earlier and not parts[0] else []
            parts.append("the rest is secret" if any(parts) else "nothing of it lies open")
        text = words.sentence("; ".join(filter(None, parts)))
        return SceneTold(
            heading + " (you)" * is_mine, text and f"{text}.", is_mine,
            _changes(earlier.open if earlier else {}, scene.state.open),
            _changes(earlier.pieces if earlier else {}, scene.state.pieces), _dice(scene), scene.turn,
        )  # fmt: skip

    states = [None, *(scene.state for scene in scenes)]
    return SittingTold(
        [told(scene, earlier) for scene, earlier in zip(scenes, states, strict=False)],
        _question(game, game.question) if game.question else None,
        "" if game.question else _ending(game),
        {text: face for scene in scenes for text, face in scene.state.faces.items()},
        {f"Seat {seat + 1}": role for seat, role in scenes[-1].state.roles.items()},
    )


def _ending(game: InteractiveGame) -> str:
    design, scenes = game.design, game.scenes
    if game.fault:
        return f"{stopped_told(game.number, scenes[-1].turn)} {game.fault}"
    turns = words.counted(scenes[-1].turn, "turn")
    end = f"Game {game.number} {ending(design, game.is_finished, game.winners)} after {turns}."
    has_won = game.seat is not None and game.seat + 1 in game.winners
    is_shared = len(game.winners) > 1 and not (design.game.cooperative or design.game._features_.team)
    return f"You {'share the win' if is_shared else 'win'}. {end}" if has_won else end


def _changes(before: Mapping[Spot, T], now: Mapping[Spot, T]) -> list[tuple[str, str, T | None]]:
    changed = [spot for spot in {**before, **now} if before.get(spot) != now.get(spot)]
    return [(words.sentence(spaced(spot.group)), spaced(spot.name), now.get(spot)) for spot in changed]


def _last_shown(scene: Scene) -> list[object]:
    runs = [[*run] for are_dice, run in groupby(scene.steps, lambda step: isinstance(step, Shown)) if are_dice]
    return [step.face for step in runs[-1] if isinstance(step, Shown)] if runs else []


def _dice(scene: Scene) -> list[str]:
    """Those that the game has last named in `say`, or else the turn's last rolls."""
    own = takewhile(lambda step: not isinstance(step, RoundEnds), scene.steps)
    faces = _last_shown(scene) or [step.face for step in own if isinstance(step, Rolled)]
    return [str(face) for face in faces[-_MOST_DICE:]] if scene.seat else []


def _label(option: object) -> str:
    if option is None or isinstance(option, bool):
        return {None: "none", True: "yes", False: "no"}[option]
    if isinstance(option, Enum):
        return spaced(option.name.lower())
    return option if type(option) is str else show(option)


def _labels(scene: Scene, question: Question) -> list[str]:
    """Dice that the game keeps as numbers go by the names that it has just given them in `say`."""
    faces = _last_shown(scene) if question.is_subset else []
    are_named = len(faces) == len(question.options) and all(isinstance(face, str) for face in faces)
    are_numbers = are_named and all(type(option) is int for option in question.options)
    if are_numbers and len({*zip(faces, question.options, strict=True)}) == len({*faces}) == len({*question.options}):
        return list(map(str, faces))
    return list(map(_label, question.options))


def _question(game: InteractiveGame, question: Question) -> QuestionTold:
    doc = re.sub(r",? or None$", ", or none", game.design.game._choices[question.choice].doc) or spaced(question.choice)
    labels, goal = _labels(game.scenes[-1], question), goals_of(game.design).get(question.seat + 1)
    hints: dict[str, Hint] = {}
    for option, worth in game.worths if goal else ():
        assert goal
        answer = _answer_for(question, option)
        chosen = [labels[answer]] if isinstance(answer, int) else [*compress(labels, answer)]
        name = ", ".join(sorted(chosen)) or "none"
        hints.setdefault(name, Hint(answer, f"{name}: {WORTHS[goal][0](worth)}"))
    about = f"The learned bot's best answers, with its own guess at {WORTHS[goal][1]}." if goal and hints else ""
    state = game.scenes[-1].state
    details = [
        cells_told(option)
        or state.records.get(id(option), "")
        or (state.roles.get(option.index, "") if isinstance(option, Player) else "")
        for option in question.options
    ]
    are_dice = question.is_subset and (is_named_as_dice(doc) or not Counter(labels) - Counter(_dice(game.scenes[-1])))
    best = [*hints.values()][:_MOST_HINTS]
    return QuestionTold(f"Choose {doc}.", labels, details, question.is_subset, are_dice, best, about)


def _answer_for(question: Question, weighed: object) -> Answer:
    options = [as_plain(option) for option in question.options]
    if not question.is_subset:
        return options.index(weighed)
    assert isinstance(weighed, list)
    left, flags = list(weighed), []
    for item in options:
        flags.append(item in left)
        if item in left:
            left.remove(item)
    return flags
