"""`check`: does the design still meet its targets, and what moved?"""

import os
from dataclasses import replace
from typing import Any

from simulator import _words as words
from simulator._analysis import findings
from simulator._analysis import targets as judging
from simulator._analysis.measures import Sample
from simulator._analysis.paired import Pairing
from simulator._analysis.request import unfinished_warning
from simulator._analysis.targets import FAIL, PASS, UNDECIDED
from simulator._document import Document, Row
from simulator._engine.chunks import Played
from simulator._errors import FairdiceError
from simulator._report.study import Study, is_study
from simulator._results.result import Result

_MOST_TOLD = 4


def check(study: str | os.PathLike[str], against: str | os.PathLike[str] | None = None, **settings: Any) -> Result:
    """A verdict for each target of a study. `result.ok` says whether all pass. Other keywords are those of `run`.

    `against` is an older version of the study, which is played on the same dice.
    """
    for file in (study, against):
        if file is not None and not is_study(file):
            raise FairdiceError(f"check takes a study, a .toml file with a game and targets, not '{file}'.")
    if settings.get("precision") is not None:
        raise FairdiceError(
            "check plays until each target is decided, so it takes no precision. Set max_games in the study."
        )
    new = Study("check", study, settings)
    old = Study("check", against, {}) if against else None
    if not old and not any(new.bounds().values()):
        raise FairdiceError(
            f"{study} has no min or max to check. Add [targets], with a line like seat_gap = {{ max = 0.05 }}."
        )
    with new.request.session:
        return new.request.finish(check_document(new, old))


class _Table:
    """One player count at one level of mistakes."""

    def __init__(self, new: Study, old: Study | None, players: int, level: float) -> None:
        self.new, self.old, self.players, self.level = new, old, players, level
        self.designs = (*([old.design(players, level)] if old else []), new.design(players, level))
        self.played = Played.nothing(len(self.designs))

    def __str__(self) -> str:
        return words.counted(self.players, "player") + f" and mistakes {self.level:g}" * bool(self.level)

    @property
    def games(self) -> int:
        return self.played.tallies[0].games

    def judge(self) -> bool:
        """Works out the rows. Returns whether more games could change a verdict."""
        request, levels = self.new.request, self.new.bounds()
        moves = self.new.bounds("max_decrease", "max_increase") if self.old else {}
        sample = request.sample(self.designs[-1], self.played, -1)
        self.figures = sample.rows
        self.differences: list[Row] = []
        self.rows: list[Row] = []
        if self.old:
            before = Sample(self.designs[0], self.played.tallies[0], self.old.request.seconds_per_turn, request.detail)
            self.differences = Pairing(before, sample, self.played.pairs[0]).rows
        stalls, is_open = judging.stalls(self.figures, levels), False
        for row in judging.targeted(self.figures, {m: b for m, b in levels.items() if b or moves.get(m)}):
            metric, shown = row["metric"], row
            parts = {levels[metric].told(metric): levels[metric].verdict(row)} if levels[metric] else {}
            if self.old:
                # Where the old game lacks the figure there is no difference to hold to a bound.
                blank = {**row, **dict.fromkeys(("value", "low", "high", "base")), "changed": row["value"]}
                shown = next((d for d in self.differences if (d["metric"], d["seat"]) == (metric, row["seat"])), blank)
                shown = {name: value for name, value in shown.items() if name != "effect"}
                if moves[metric]:
                    verdict = UNDECIDED if shown["value"] is None else moves[metric].verdict(shown)
                    parts[f"a change of {moves[metric].told(metric)}"] = verdict
            verdict = judging.worst(parts.values())
            is_open |= verdict == UNDECIDED and not stalls and shown["value"] is not None
            verdict = UNDECIDED if stalls and verdict == PASS else verdict
            self.rows.append(
                {
                    **shown,
                    "players": self.players,
                    "mistakes": self.level,
                    "target": "; ".join(parts),
                    "verdict": verdict,
                }
            )
        return is_open


def check_document(new: Study, old: Study | None = None) -> Document:
    request = new.request
    tables = [_Table(new, old, players, level) for players in new.players for level in new.mistakes]
    open_ = tables
    while open_:
        jobs = [
            replace(
                request.job(*table.designs),
                first=table.games,
                games=min(4 * table.games or request.games, new.max_games) - table.games,
            )
            for table in open_
        ]
        for table, played in zip(open_, request.session.play(jobs), strict=True):
            table.played.merge(played)
        open_ = [table for table in open_ if table.judge() and table.games < new.max_games]

    rows = [row for table in tables for row in table.rows]
    document = request.document(
        "check", [table.designs[-1] for table in tables], rows, _finding(tables, new), targets=new.targets
    )
    document.title, document.ok = new.title, all(row["verdict"] == PASS for row in rows)
    document.settings |= {"players": new.players, "mistakes": new.mistakes, "max_games": new.max_games}
    document.settings["rules_by_players"] = {str(count): new.plan(count).settings()["rules"] for count in new.players}
    document.subject = (
        f"{words.listing(new.players)} players, strategy {request.plan.value_of('strategy')}; "
        f"{request.games:,} games each, up to {new.max_games:,} while a target is open, seed {request.seed}"
    )
    for table in tables:
        document.warnings += unfinished_warning(table.figures, request.plan.max_turns, f" with {table}")
    if old:
        document.settings["against"] = {str(count): old.plan(count).settings() for count in new.players}
        document.settings["code"] |= old.request.plan.catalogue.workspace.hashes
        document.lines = [
            f"Since the old version, with {table}: {findings.of_change(table.differences)}" for table in tables
        ]
    elif any(new.bounds("max_decrease", "max_increase").values()):
        document.notes.append("max_increase and max_decrease apply only with --against.")
    return document


def _finding(tables: list[_Table], study: Study) -> str:
    judged = [(row, table) for table in tables for row in table.rows]
    unmet = [(row, table) for row, table in judged if row["verdict"] != PASS]
    if not judged:
        return "The study has no targets."
    if not unmet:
        return f"All targets are met: {words.counted(len(judged), 'check')} passed."
    told = []
    for row, table in sorted(unmet, key=lambda pair: pair[0]["verdict"] != FAIL)[:_MOST_TOLD]:
        value = words.with_margin(row, signed="base" in row)
        value = f"{words.number(row, 'changed')}, a change of {value}" if "base" in row else value
        subject = f"With {table}, {row['metric']}" + f" of seat {row['seat']}" * bool(row["seat"])
        if not row["games"]:
            told.append(f"{subject} is unknown, since no game finished.")
        elif row["verdict"] == FAIL:
            told.append(f"{subject} is {value}, and should be {row['target']}.")
        elif judging.stalls(table.figures, study.bounds()):
            told.append(
                f"{subject} cannot pass while games are unfinished; a target on unfinished_rate would allow some."
            )
        else:
            told.append(
                f"{subject} is {value}: after {table.games:,} games we cannot tell whether that is {row['target']}."
            )
    counts = [
        f"{n} {word}"
        for verdict, word in ((FAIL, "failed"), (UNDECIDED, "undecided"))
        if (n := sum(row["verdict"] == verdict for row, _ in unmet))
    ]
    return " ".join(
        [f"The targets are not met: of {words.counted(len(judged), 'check')}, {words.listing(counts)}.", *told]
    )
