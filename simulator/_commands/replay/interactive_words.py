"""A game that is watched or played by hand: its scenes, its question and the hint."""

from dataclasses import dataclass
from enum import Enum
from itertools import compress, groupby

from simulator._commands.replay.figures import Shown, as_plain
from simulator._commands.replay.interactive import Answer, InteractiveGame, Scene
from simulator._commands.replay.visible_state import Spot, VisibleState, cells_told
from simulator._commands.replay.words import WORTHS, ending, goals_of, has_words, stopped_told, story
from simulator._model.referee import show
from simulator._position.contract import Question
from simulator._present import words
from simulator._present.terms import spaced

_MOST_HINTS = 4


@dataclass(frozen=True)
class SceneTold:
    heading: str
    text: str
    is_mine: bool
    changes: list[tuple[str, str, str | None]]  # A group, a name, and its value from now on.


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
    hints: list[Hint]  # The best first.
    about_hints: str


@dataclass(frozen=True)
class SittingTold:
    scenes: list[SceneTold]
    question: QuestionTold | None
    ending: str


def tell_interactive(game: InteractiveGame) -> SittingTold:
    design, scenes = game.design, game.scenes
    goals = goals_of(design)

    def told(scene: Scene, earlier: VisibleState | None) -> SceneTold:
        is_mine = game.seat is not None and scene.seat == game.seat + 1
        heading = f"Turn {scene.turn}, seat {scene.seat}" if scene.seat else "Then" if earlier else "Setup"
        parts = [
            story(scene.steps, has_words(scene.steps), scene.seat, goals),
            "some of it is secret" * scene.is_in_part_secret,
        ]
        text = words.sentence("; ".join(filter(None, parts)))
        return SceneTold(heading + " (you)" * is_mine, text and f"{text}.", is_mine, _changes(earlier, scene.state))

    states = [None, *(scene.state for scene in scenes)]
    each = [told(scene, earlier) for scene, earlier in zip(scenes, states, strict=False)]
    if game.question:
        return SittingTold(each, _question(game, game.question), "")
    if game.fault:
        return SittingTold(each, None, f"{stopped_told(game.number, scenes[-1].turn)} {game.fault}")
    turns = words.counted(scenes[-1].turn, "turn")
    end = f"Game {game.number} {ending(design, game.is_finished, game.winners)} after {turns}."
    has_won = game.seat is not None and game.seat + 1 in game.winners
    is_shared = len(game.winners) > 1 and not (design.game.cooperative or design.game._features_.team)
    return SittingTold(each, None, f"You {'share the win' if is_shared else 'win'}. {end}" if has_won else end)


def _changes(earlier: VisibleState | None, state: VisibleState) -> list[tuple[str, str, str | None]]:
    before: dict[Spot, str] = earlier.open if earlier else {}
    changed = [spot for spot in {**before, **state.open} if before.get(spot) != state.open.get(spot)]
    return [(words.sentence(spaced(spot.group)), spaced(spot.name), state.open.get(spot)) for spot in changed]


def _label(option: object) -> str:
    if option is None or isinstance(option, bool):
        return {None: "none", True: "yes", False: "no"}[option]
    if isinstance(option, Enum):
        return spaced(option.name.lower())
    return option if type(option) is str else show(option)


def _labels(scene: Scene, question: Question) -> list[str]:
    """Dice that the game keeps as numbers go by the names that it has just given them in `say`."""
    runs = [[*run] for are_dice, run in groupby(scene.steps, lambda step: isinstance(step, Shown)) if are_dice]
    faces = [step.face for step in runs[-1] if isinstance(step, Shown)] if runs and question.is_subset else []
    are_named = len(faces) == len(question.options) and all(isinstance(face, str) for face in faces)
    are_numbers = are_named and all(type(option) is int for option in question.options)
    if are_numbers and len({*zip(faces, question.options, strict=True)}) == len({*faces}) == len({*question.options}):
        return list(map(str, faces))
    return list(map(_label, question.options))


def _question(game: InteractiveGame, question: Question) -> QuestionTold:
    doc = game.design.game._choices[question.choice].doc or spaced(question.choice)
    labels, goal = _labels(game.scenes[-1], question), goals_of(game.design).get(question.seat + 1)
    hints: dict[str, Hint] = {}
    for option, worth in game.worths if goal else ():
        assert goal
        answer = _answer_for(question, option)
        chosen = [labels[answer]] if isinstance(answer, int) else [*compress(labels, answer)]
        name = ", ".join(sorted(chosen)) or "none"
        hints.setdefault(name, Hint(answer, f"{name}: {WORTHS[goal][0](worth)}"))
    about = f"The learned bot's best answers, with its own guess at {WORTHS[goal][1]}." if goal and hints else ""
    details = list(map(cells_told, question.options))
    return QuestionTold(f"Choose {doc}.", labels, details, question.is_subset, [*hints.values()][:_MOST_HINTS], about)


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
