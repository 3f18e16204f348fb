"""A report's parts as ordinary documents, and the document that holds them all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from simulator._analysis.study import Study
from simulator._commands.check.words import tell_check
from simulator._commands.choices.words import tell_choices
from simulator._commands.compare.words import AS_IT_IS, tell_before_and_after
from simulator._commands.exact.words import tell_exact
from simulator._commands.explain.words import tell_explanation
from simulator._commands.feel.words import tell_feel
from simulator._commands.impact.words import tell_impact, tell_readings
from simulator._commands.learn.words import tell_learn
from simulator._commands.matchups.words import tell_matchups
from simulator._commands.report.figures import Report
from simulator._commands.run.words import RunDocument, tell_run
from simulator._commands.saved import document_in
from simulator._commands.sweep.words import tell_sweep
from simulator._commands.tournament.words import tell_tournament
from simulator._errors import unknown
from simulator._metrics.figures import of_metric
from simulator._metrics.length import MINUTES_MEAN, TURNS_MEAN, UNFINISHED_RATE
from simulator._metrics.parties import ROLE_GAP
from simulator._metrics.wins import SEAT_GAP, TEAM_WIN_RATE, TIES, WIN_RATE
from simulator._model.parsing import as_list, spell
from simulator._present import words
from simulator._present.brief import by_labels
from simulator._present.document import Document
from simulator._present.sentences.about import table_of
from simulator._present.sentences.winners import who_wins
from simulator._present.stored import Json, Stored
from simulator._present.tables import Cells
from simulator._present.terms import Terms

_HEADLINES = (TURNS_MEAN, MINUTES_MEAN, ROLE_GAP, SEAT_GAP, WIN_RATE, TEAM_WIN_RATE, UNFINISHED_RATE, *TIES)
_FLAGS = (
    "players", "strategy", "roles", "mistakes", "games", "precision", "seed", "max_turns", "seconds_per_turn", "effort"
)  # fmt: skip
_MISSING = {
    "exact": "",
    "good_play": "No bot could teach itself the game. ",
    "cards": "The cards could not be tested. ",
    "remedy": "No change could be tried. ",
    "levels": "Novices could not be tested. ",
    "how_to_play": "No rules of thumb could be found. ",
    "feel": "The chances could not be followed. ",
}


@dataclass(frozen=True, kw_only=True)
class ReportDocument(Document):
    command = "report"
    tells_of_bots = True
    has_plot = False  # But each of its parts has.

    parts: dict[str, Document]

    def brief_table(self) -> Cells:
        return by_labels(self.figures, ["players", "mistakes"], self.about.terms)

    def plotted(self, kind: str | None) -> tuple[Document, str | None]:
        if kind and kind not in self.parts:
            raise unknown("part of the report", kind, self.parts)
        return self.parts[kind or next(iter(self.parts))], None

    def plot_data(self) -> Json:
        return {"parts": {name: part.to_stored() for name, part in self.parts.items()}}

    @classmethod
    def fields_in(cls, stored: Stored) -> Json:
        parts = {name: document_in(part) for name, part in stored.plot_data["parts"].items()}
        return super().fields_in(stored) | {"parts": parts}


class Parts:
    """The parts of a report as documents."""

    def __init__(self, report: Report, warnings: Sequence[str], bot_warnings: Sequence[str]) -> None:
        """`warnings` are about the game's code, and the others about the learned bots that a verdict rests on."""
        self.bot_warnings = bot_warnings
        self.report, self.study, self.main, self.levels = report, report.study, report.main, report.levels
        opinions = [*report.opinions.values(), *report.printed_opinions.values()]
        designs = [opinion.summary.design for each in opinions for opinion in each]
        terms = Terms.of([report.main, *designs, *([report.cards.design] if report.cards else [])])
        cases = report.check.cases if report.check else []
        self.terms = terms.with_options(judgement.current for case in cases for judgement in case.judgements)

        good, base_name = report.good_play, "as proposed" if report.before_after else AS_IT_IS
        self.runs = {key: tell_run(run, warnings) for key, run in report.runs.items()}
        self.main_runs = {count: self.runs[count, self.study.main_level] for count in self.study.players}
        self.main_run = self.main_runs[self.main.players]
        self.main_summary = report.main_run(self.main.players).summary
        self.detail = tell_run(report.detail, warnings)
        self.before_after = {
            count: tell_before_and_after(comparison, warnings) for count, comparison in report.before_after.items()
        }
        self.impact = tell_impact(report.impact, warnings, None, base_name) if report.impact else None
        self.learning = tell_learn(report.study.settings, good.appraisal, ()) if good else None
        self.learned_impact = tell_impact(good.mechanics, (), None, base_name) if good and good.mechanics else None
        self.cards = tell_choices(report.cards, ()) if report.cards else None
        self.explanation = tell_explanation(report.explanation, ()) if report.explanation else None
        exactly = replace(report.study.settings, has_default_games=False)
        self.feel = tell_feel(exactly, report.feel, None, ()) if report.feel else None
        self.feel_without = tell_impact(report.feel_without, (), None, base_name) if report.feel_without else None
        self.matchups = tell_matchups(report.matchups, warnings) if report.matchups else None
        self.tournament = tell_tournament(report.tournament, warnings) if report.tournament else None
        self.readings = tell_readings(report.readings, warnings) if report.readings else None
        self.sweeps = [tell_sweep(sweep, warnings) for sweep in report.sweeps]
        self.exact = tell_exact(report.exact) if report.exact else None
        self.check = tell_check(report.check, warnings) if report.check else None

        self.left_out = [
            f"The printed rules cannot be played with {players} players for comparison. {fault}"
            for players, fault in report.printed_rules_faults.items()
        ]
        self.left_out += [_MISSING[part] + fault for part, fault in report.faults.items()]

    def by_name(self) -> dict[str, Document]:
        named: dict[str, Document | None] = {
            "detail": self.detail,
            **{f"run, {players} players, mistakes {level:g}": run for (players, level), run in self.runs.items()},
            **{f"before and after, {players} players": part for players, part in self.before_after.items()},
            "learn": self.learning,
            "impact, learned": self.learned_impact,
            "choices": self.cards,
            "explain": self.explanation,
            "feel": self.feel,
            "impact, feel": self.feel_without,
            "matchups": self.matchups,
            "impact": self.impact,
            "tournament": self.tournament,
            "readings": self.readings,
            "exact": self.exact,
            "check": self.check,
            **{f"sweep {number}": sweep for number, sweep in enumerate(self.sweeps, 1)},
        }
        return {name: part for name, part in named.items() if part}


def levels_told(study: Study) -> str:
    """To follow the numbers of players."""
    return ", playing carelessly" if study.main_level else ", careful and careless" if any(study.mistakes) else ""


def tell_report(parts: Parts, pdf: Path | None) -> ReportDocument:
    """`pdf` is where the report was written, if it was."""
    main, runs = parts.main_run, parts.runs
    effort = {} if parts.study.effort is None else {"effort": parts.study.effort}
    context = replace(
        main.about,
        title=parts.study.title,
        settings=main.about.settings
        | {"players": parts.study.players, "mistakes": parts.study.mistakes if parts.study.main_level else parts.levels}
        | effort,
        warnings=[*_warnings(runs), *parts.bot_warnings],
    )
    change = parts.report.before_after.get(parts.main.players)
    lines = [f"Without the study's changes: {who_wins(change.base)}"] if change and who_wins(change.base) else []
    lines += [parts.check.finding] if parts.check else []
    if pdf:
        lines.append(f"The report is {pdf.name}.")
    figures = [
        figure.labelled({"players": players, "mistakes": level})
        for (players, level), run in runs.items()
        for figure in of_metric(run.figures, *_HEADLINES)
    ]
    return ReportDocument(about=context, finding=main.finding, lines=lines, figures=figures, parts=parts.by_name())


def _warnings(runs: Mapping[tuple[int, float], RunDocument]) -> list[str]:
    """One that is not of every table names the first that it is of."""
    told: dict[str, str] = {}
    for table, run in runs.items():
        for warning in run.about.warnings:
            is_common = all(warning in other.about.warnings for other in runs.values())
            told.setdefault(warning, warning if is_common else f"With {table_of(*table)}: {warning}")
    return list(told.values())


def command_line(study: Study, given: Mapping[str, object]) -> str:
    """The command that makes the report again. Files go by their names alone, so that it is the same anywhere."""
    plan = study.settings.plan

    def short(reference: object) -> str:
        text = spell(reference)
        for file in plan.catalogue.workspace.hashes:
            text = text.replace(file, Path(file).name)
        return words.command(text)

    values = {**given, "strategy": plan.stored("strategy")}
    flags = [f"--{name.replace('_', '-')} {short(as_list(values[name]))}" for name in _FLAGS if name in given]
    flags += [f"--set {short(f'{name}={spell(plan.value_of(name))}')}" for name in as_list(given.get("rules"))]
    source, stem = (study.file.name, study.file.stem) if study.file else (plan.catalogue.reference, plan.game.name)
    return " ".join(["fairdice report", short(source), *flags, "--out", short(f"{stem}.pdf")])
