"""One game, told turn by turn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby

from simulator._analysis.feel.course import Course
from simulator._bots.bot import Goal
from simulator._bots.playing import SeatedBots
from simulator._commands.replay.figures import Chose, Left, Replay, Revealed, Rolled, RoundEnds, Said, Shown, Step, Turn
from simulator._model.design import Design
from simulator._model.roles import Role
from simulator._model.schema import PLAYER
from simulator._present import numbers, words
from simulator._present.document import Document
from simulator._present.sentences.about import CHANCES_NOTE, about, who_plays
from simulator._present.stored import Json, Row, Stored, if_any
from simulator._present.tables import Cells

_MOST_THOUGHTS = 4
WORTHS: dict[Goal, tuple[Callable[[float], str], str]] = {
    Goal.WIN: (partial(numbers.percent, decimals=1), "its chance to win"),
    Goal.SCORE: (lambda score: numbers.fixed(round(score, 1) + 0.0, 1, separator=""), "its final score"),
    Goal.SOON: (partial(numbers.fixed, decimals=2, separator=""), "the turns that the game will take in all"),
}


@dataclass(frozen=True)
class TurnTold:
    """The fields are the columns of a replay's table."""

    turn: int
    round: int
    seat: int
    dice: list[object]
    choices: list[dict[str, object]]
    state: dict[str, int | str]
    text: str
    chances: list[float] | None = None  # After it, by seat.
    turning_point: str = ""  # If it is one: what it did to the chances.


@dataclass(frozen=True, kw_only=True)
class ReplayDocument(Document):
    command = "replay"
    has_games = True

    turns: list[TurnTold]
    first_chances: list[float] | None = None

    @cached_property
    def rows(self) -> list[Row]:
        return [dict(vars(turn)) for turn in self.turns]

    def whole_table(self) -> Cells:
        return [["turn", "seat", "what happens"], *([str(turn.turn), str(turn.seat), turn.text] for turn in self.turns)]

    def story(self) -> list[str]:
        lines = []
        for turn in self.turns:
            lines.append(f"{turn.turn:>4}. Seat {turn.seat} {turn.text}")
            lines += [f"      ^ Turning point: {turn.turning_point}."] if turn.turning_point else []
        return lines

    def plot_data(self) -> Json:
        return if_any(first_chances=self.first_chances)

    @classmethod
    def fields_in(cls, stored: Stored) -> Json:
        return {
            "turns": [TurnTold(**row) for row in stored.rows],
            "first_chances": stored.plot_data.get("first_chances"),
        }


def tell_replay(replay: Replay, code_warnings: Sequence[str]) -> ReplayDocument:
    settings, design = replay.settings, replay.design
    subject = f"{who_plays(design)}; game {replay.number}, seed {settings.seed}"
    context = about(settings, [design], [], subject, code_warnings, {"number": replay.number})
    if replay.left_out:
        names = words.listing(f"'{leaf.name}'" for leaf in replay.left_out)
        context = context.warning_of(f"The state of each turn is too large to keep whole, and leaves out {names}.")
    if goals := goals_of(replay.design):
        told = words.listing(dict.fromkeys(WORTHS[goal][1] for goal in goals.values()), "or")
        note = f"In brackets is what the learned bot expected of its best answers: {told}. These are its own guesses."
        context = context.noting(note)
    setup = story(replay.setup, has_words(replay.setup), None, goals_of(replay.design))
    roles = words.listing(f"seat {seat} is {role}" for seat, role in enumerate(replay.roles, 1))
    course = replay.course
    return ReplayDocument(
        about=context.noting(CHANCES_NOTE) if course else context,
        finding=words.joined(_finding(replay), turning_points_told(course) if course else ""),
        first_chances=course.chances[0] if course else None,
        lines=[f"{name}: {told}" for name, told in (("Roles", roles), ("Setup", setup)) if told],
        turns=_turns(replay),
    )


def _finding(replay: Replay) -> str:
    if replay.is_stopped:
        return stopped_told(replay.number, len(replay.turns))
    end = ending(replay.design, replay.is_finished, replay.winners)
    return f"Game {replay.number} {end} after {words.counted(len(replay.turns), 'turn')}."


def turning_points_told(course: Course) -> str:
    if not (turns := course.turning_points):
        return "No single turn swung it much."
    return f"Its turning {'points are turns' if turns[1:] else 'point is turn'} {words.listing(turns)}."


def swing_told(course: Course, turn: int, has_opponents: bool) -> str:
    """Empty unless it is a turning point."""
    if turn not in course.turning_points:
        return ""
    pairs = list(zip(course.chances[turn - 1], course.chances[turn], strict=True))
    seat = max(range(len(pairs)), key=lambda at: round(abs(pairs[at][1] - pairs[at][0]), 2) + pairs[at][1] / 1000)
    (before, after), whose = pairs[seat], f"the chance of seat {seat + 1}" if has_opponents else "the chance to win"
    return (
        f"{whose} {'rises' if after > before else 'falls'} from {numbers.percent(before)} to {numbers.percent(after)}"
    )


def stopped_told(number: int, turns: int) -> str:
    return f"Game {number} is stopped by a fault {f'at turn {turns}' if turns else 'before its first turn'}."


def ending(design: Design, is_finished: bool, winners: Sequence[int]) -> str:
    if not is_finished:
        return "is unfinished"
    if design.game.cooperative:
        return "is won by the team" if winners else "is lost by the team"
    if not winners:
        return "ends with no winner"
    return f"is won by {words.plural('seat', len(winners))} {words.listing(winners)}"


def _turns(replay: Replay) -> list[TurnTold]:
    columns = [f"seat{cell.seat}_{cell.name}" if cell.seat else cell.name for cell in replay.cells]
    of_a_player = (cell for cell in replay.cells if cell.seat == 1 and cell.leaf.path[:-1] == PLAYER)
    counts = [cell.name for cell in of_a_player if not (cell.leaf.is_flag or isinstance(cell.leaf.field, Role))]

    goals = goals_of(replay.design)

    def told(turn: Turn) -> TurnTold:
        state = dict(zip(columns, turn.state, strict=True))
        steps = story(turn.steps, has_words(turn.steps), turn.seat, goals)
        text = f"{steps or 'takes a turn with no roll or choice'}."
        if turn.is_cut_short:
            text = f"{steps or 'begins a turn'}; then comes the fault."
        if counts:
            holdings = ", ".join(f"{name} {state[f'seat{turn.seat}_{name}']}" for name in counts)
            text += f" [{holdings}]"
        dice = [step.face for step in turn.steps if isinstance(step, Rolled | Shown)]
        choices = [_choice(step) for step in turn.steps if isinstance(step, Chose)]
        plain = TurnTold(turn.number, turn.round, turn.seat, dice, choices, state, text)
        if not (course := replay.course):
            return plain
        swing = swing_told(course, turn.number, replay.design.plan.has_opponents)
        return replace(plain, chances=course.chances[turn.number], turning_point=swing)

    return [told(turn) for turn in replay.turns]


def goals_of(design: Design) -> dict[int, Goal]:
    """What each learned bot plays for, by its seat from 1."""
    bots = design.bot_slot.bots
    by_seat = bots.by_seat if isinstance(bots, SeatedBots) else ()
    return {seat: trained.bot.goal for seat, trained in enumerate(by_seat, 1) if trained}


def _choice(step: Chose) -> dict[str, object]:
    worths = {"worths": [list(weighed) for weighed in step.worths]} if step.worths else {}
    return {"choice": step.choice, "seat": step.seat, "answer": step.answer, **worths}


def _thoughts(step: Chose, goal: Goal) -> str:
    best = list({str(option): worth for option, worth in step.worths}.items())[:_MOST_THOUGHTS]
    return ", ".join(f"{option} {WORTHS[goal][0](worth)}" for option, worth in best)


def has_words(steps: Sequence[Step]) -> bool:
    return any(isinstance(step, Said) for step in steps)


def story(steps: Sequence[Step], speaks: bool, mover: int | None, goals: Mapping[int, Goal]) -> str:
    """A turn that tells its own story puts its choices into words itself."""
    told: list[str | Rolled] = []
    for at, step in enumerate(steps):
        if isinstance(step, RoundEnds):
            later = [each for each in steps[at + 1 :] if not isinstance(each, RoundEnds)]
            if rest := story(later, speaks, None, goals):
                told.append(f"at the round's end, {rest}")
            break
        if isinstance(step, Rolled):
            told.append(step)
        elif isinstance(step, Said):
            told.append(step.text)
        elif isinstance(step, Chose) and (step.worths or not speaks):
            answer = step.answer if step.items is None else ", ".join(map(str, step.items)) or "none"
            chose = f"{'' if step.seat == mover else f'seat {step.seat} '}chooses {step.choice}: {answer}"
            told.append(f"{chose} ({_thoughts(step, goals[step.seat])})" if step.worths else chose)
            mover = step.seat if step.seat == mover else None  # From here on, each choice needs its seat.
        elif isinstance(step, Revealed) and step.seats != []:
            viewers = words.listing([f"seat {seat}" for seat in step.seats]) if step.seats else "all"
            told.append(f"shown to {viewers}: {step.text}")
        elif isinstance(step, Left):
            told.append(f"seat {step.seat} is out")
    parts: list[str] = []
    for are_rolls, group in groupby(told, lambda part: isinstance(part, Rolled)):
        texts = [str(part.face) if isinstance(part, Rolled) else part for part in group]
        parts += [f"rolls {words.listing(texts)}"] if are_rolls else texts
    return "; ".join(parts)
