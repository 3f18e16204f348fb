"""The settings that all commands share: checked once, played, and written into the result."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from simulator import _files
from simulator import _words as words
from simulator._analysis.measures import Sample
from simulator._document import Document, Row
from simulator._engine.chunks import Played
from simulator._engine.session import Job, Session
from simulator._errors import FairdiceError, unknown
from simulator._model import proofread
from simulator._model.design import MOST_GAMES, Design, Plan
from simulator._model.parsing import real_number, spell, whole_number
from simulator._results import formats
from simulator._results.result import Result
from simulator._version import VERSION

DEFAULT_GAMES = 1_000_000
FIRST_LOOK = 1000  # Games before `precision` first asks how many more it needs.
_EACH = {"sweep": " a point", "tournament": " a pairing"}
_DEFAULTS = {
    "players": None, "strategy": None, "rules": None, "mistakes": 0, "max_turns": 10_000,
    "games": None, "precision": None, "seed": 0, "seconds_per_turn": None, "detail": False,
    "threads": None, "scheduler": None, "interpret": False, "out": (),
}  # fmt: skip


class Request:
    def __init__(self, command: str, game: Any, settings: dict[str, Any]) -> None:
        for name in settings.keys() - _DEFAULTS.keys():
            raise unknown(f"keyword of {command}", name, _DEFAULTS)
        given: dict[str, Any] = _DEFAULTS | {name: value for name, value in settings.items() if value is not None}
        self.plan = Plan.of(game, *(given[name] for name in ("players", "strategy", "rules", "mistakes", "max_turns")))
        if given["games"] is not None and given["precision"] is not None:
            raise FairdiceError("Give either games or precision: the precision decides how many games are played.")
        self.games = whole_number("games", DEFAULT_GAMES if given["games"] is None else given["games"], 1, MOST_GAMES)
        self.precision = None if given["precision"] is None else real_number("precision", given["precision"], 1e-6, 0.5)
        self.seed = whole_number("seed", given["seed"], 0, 2**64 - 1)
        seconds = self.plan.game.seconds_per_turn if given["seconds_per_turn"] is None else given["seconds_per_turn"]
        self.seconds_per_turn = real_number("seconds_per_turn", seconds, 0.001, 86_400)
        self.detail, self.interpret = bool(given["detail"]), bool(given["interpret"])
        out = [given["out"]] if isinstance(given["out"], str | os.PathLike) else given["out"]
        self.out = [_files.writable(file, formats.endings(command)) for file in out]
        self.session = Session(given["threads"], given["scheduler"], self.interpret)

    def job(self, *designs: Design) -> Job:
        return Job(designs, self.seed, self.games, detail=self.detail)

    def sample(self, design: Design, played: Played, at: int = 0) -> Sample:
        return Sample(design, played.tallies[at], self.seconds_per_turn, self.detail)

    def samples(self, job: Job, played: Played) -> list[Sample]:
        return [self.sample(design, played, at) for at, design in enumerate(job.designs)]

    def play(self, jobs: Sequence[Job], rows: Callable[[Job, Played], list[Row]] | None = None) -> Iterator[Played]:
        """Plays each job for its games, or until the win rates among its `rows` have the precision asked for."""
        if self.precision is None:
            yield from self.session.play(jobs)
            return
        self.session.prepare((design for job in jobs for design in job.designs), self.detail)
        for job in jobs:
            whole, wanted = Played.nothing(len(job.designs)), FIRST_LOOK
            while (done := whole.tallies[0].games) < wanted:
                whole.merge(self.session.play_one(replace(job, first=done, games=wanted - done)))
                figures = [row for sample in self.samples(job, whole) for row in sample.rows]
                wanted = self.games_needed(wanted, figures + (rows(job, whole) if rows else []))
            yield whole

    def games_needed(self, played: int, rows: list[Row]) -> int:
        """Depends on the figures alone, so that a run stops at the same game however it is played."""
        assert self.precision
        margins = [words.margin(row) for row in rows if row["metric"] in ("win_rate", "team_win_rate")]
        widest = max(filter(None, margins), default=0)
        if widest <= self.precision:
            return played
        needed = min(1.01 * played * (widest / self.precision) ** 2, 30 * played, MOST_GAMES)
        return math.ceil(needed / FIRST_LOOK) * FIRST_LOOK

    def document(self, command: str, designs: Sequence[Design], rows: list[Row], finding: str, **own: Any) -> Document:
        """`designs` are all that were played, the base first. `own` are the command's settings."""
        design = designs[0]
        settings = {
            **design.plan.settings(),
            "games": self.games,
            "precision": self.precision,
            "seed": self.seed,
            "seconds_per_turn": self.seconds_per_turn,
            "detail": self.detail,
            "code": dict(design.plan.catalogue.workspace.hashes),
            "version": VERSION,
            **own,
        }
        warnings = list(dict.fromkeys(warning for each in designs for warning in each.rules.warnings()))
        warnings += proofread.unused_near_misses(design.game) + self.session.warnings
        notes = list(dict.fromkeys(note for each in designs for note in each.rules.assumptions()))
        varied = [*own.get("vary", ()), *["strategy"] * (command == "tournament")]
        notes += readings_note(design, varied)
        notes += [f"Minutes are an estimate, at {self.seconds_per_turn:g} seconds a turn."] * any(
            row.get("metric", "").startswith("minutes_") for row in rows
        )
        games = (
            f"to ±{self.precision:g}"
            if self.precision and "games" not in own
            else words.counted(settings["games"], "game")
        )
        subject = f"{describe(design, varied)}; {games}{_EACH.get(command, '')}, seed {self.seed}"
        return Document(command, settings, rows, finding, design.game.title, subject, [], warnings, notes)

    def finish(self, document: Document, design: Design | None = None) -> Result:
        document.timing = {
            name: getattr(self.session, name) for name in ("compile_seconds", "play_seconds", "games_played")
        }
        result = Result(document, design, self.interpret)
        for path in self.out:
            if document.ok or path.suffix.lower() != ".toml":
                result.save(path)
            else:
                document.warnings.append(f"No rules met the targets, so '{path}' was not written.")
        return result


def changed_rules(design: Design) -> dict[str, Any]:
    options = design.rules._options
    return {
        name: design.plan.value_of(name)
        for name, value in design.rules._values().items()
        if value != options[name].default
    }


def describe(design: Design, varied: Sequence[str] = ()) -> str:
    """Who plays, and under which rules that are not the printed ones."""
    line_up = [strategy.name if any("." in name for name in varied) else repr(strategy) for strategy in design.line_up]
    mistakes = design.mistakes if len(set(design.mistakes)) > 1 else design.mistakes[0]
    parts = {
        "players": words.counted(design.players, "player"),
        "strategy": f"strategy {line_up[0]}" if len(set(line_up)) == 1 else f"strategies {', '.join(line_up)}",
        "mistakes": f"mistakes {spell(mistakes)}" if any(design.mistakes) else "",
        **{name: words.assignments({name: value}) for name, value in changed_rules(design).items()},
    }
    if not design.game._choices:
        del parts["strategy"]
    return ", ".join(part for name, part in parts.items() if part and name not in varied) or "the rules as varied"


def readings_note(design: Design, varied: Sequence[str] = ()) -> list[str]:
    options = design.rules._options.items()
    readings = {
        name: design.plan.value_of(name) for name, o in options if o.reading and not o._is_file and name not in varied
    }
    return [f"Unclear rules are read as {words.assignments(readings)}."] if readings else []


def unfinished_warning(rows: list[Row], max_turns: int, where: str = "") -> list[str]:
    """For the worst of some `unfinished_rate` rows."""
    stalled = [row for row in rows if row["metric"] == "unfinished_rate" and row["value"]]
    if not stalled:
        return []
    worst = max(stalled, key=lambda row: row["value"])
    count = f"{round(worst['value'] * worst['games']):,} of {words.counted(worst['games'], 'game')}"
    return [
        f"{count}{where} were unfinished after {words.counted(max_turns, 'turn')}: {words.with_margin(worst)}. "
        "Win rates and lengths are those of the finished games only."
    ]
