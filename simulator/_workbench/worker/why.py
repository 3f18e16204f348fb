"""Why a watched game went as it did: its chances, its turning points, and its events beside the usual."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

from simulator._analysis.bot_pool import paced
from simulator._analysis.feel.course import Course, course_of
from simulator._analysis.settings import Settings
from simulator._commands.replay.interactive import InteractiveGame
from simulator._commands.replay.words import swing_told
from simulator._commands.run.figures import run_each
from simulator._engine.session import Session
from simulator._errors import FairdiceError
from simulator._metrics import intervals
from simulator._metrics.figures import Figure, find
from simulator._present import numbers, words
from simulator._present.sentences.about import CHANCES_NOTE
from simulator._present.terms import Terms, is_plural, singular

_GAMES, _PART_OF_A_RUN, _MOST_TOLD = 10_000, 10, 3
_UNUSUAL = 1.5  # In standard deviations from one game to the next.


@dataclass(frozen=True)
class TurningPoint:
    turn: int
    text: str


@dataclass(frozen=True)
class Why:
    finding: str  # On the events.
    events: list[list[str]]  # A table with its header, or empty.
    chances: list[list[float]]  # After the set-up and after each turn, by seat. Empty where we have none.
    turning_points: list[TurningPoint]
    note: str


def why_of(session: Session, settings: Settings, game: InteractiveGame) -> Why:
    design, terms = game.design, Terms.of([game.design])
    finding, table, note = "", list[list[str]](), ""
    course: Course | None = None
    with suppress(FairdiceError):  # A fault in another game must not cost the story of this one.
        if game.events:
            few = replace(settings, games=_GAMES, precision=None, has_default_games=True)
            (run,) = run_each(session, paced(session, few, [design], _PART_OF_A_RUN), [design])
            usual = {
                name: mean for name in terms.events if name in game.events and (mean := find(run.summary.figures, name))
            }
            rows = ([terms.event(name), f"{game.events[name]:,}", numbers.cell(mean)] for name, mean in usual.items())
            finding = _events_told(game.events, usual, {each.event for each in design.game.mechanics.values()}, terms)
            table = [["", "this game", "usual"], *rows]
            note = f"What is usual is the average of {words.counted(run.summary.games, 'game')}."
        course = course_of(session, design, settings.seed, game.number)
    if not course:
        return Why(finding, table, [], [], words.joined(note, "We have no chances for this game that we can trust."))
    points = [TurningPoint(turn, swing_told(course, turn, design.plan.has_opponents)) for turn in course.turning_points]
    return Why(finding, table, course.chances, points, words.joined(note, CHANCES_NOTE))


def _events_told(counts: dict[str, int], usual: dict[str, Figure], of_mechanics: set[str | None], terms: Terms) -> str:
    def deviations(name: str) -> float:
        mean = usual[name]
        deviation = (mean.highest - mean.lowest) / 2 / intervals.Z * math.sqrt(mean.games or 1)
        return abs(counts[name] - mean.known_value) / max(deviation, 0.5)

    def told(name: str) -> str:
        doc, count, mean = terms.event(name), counts[name], numbers.told(usual[name])
        if is_plural(doc):
            counted = {0: f"no {doc}", 1: f"1 {singular(doc)}"}.get(count, f"{count:,} {doc}")
            return f"{counted}, where {mean} are usual"
        return f"a count of {count:,} for “{doc}”, where {mean} is usual"

    ranked = sorted(usual, key=lambda name: (name not in of_mechanics, -deviations(name)))
    unusual = "; ".join([told(name) for name in ranked if deviations(name) >= _UNUSUAL][:_MOST_TOLD])
    return f"This game has {unusual}." if unusual else "None of its events is far from the usual."
