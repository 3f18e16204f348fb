"""What every result says around its finding: who played, the settings, the warnings and the assumptions."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from simulator._analysis.settings import Settings
from simulator._analysis.verdicts import stalled
from simulator._metrics.definitions import Quantity
from simulator._metrics.feel import OF_CHANCES, OF_THE_BOT
from simulator._metrics.figures import Figure, Label, by_value, known, of_metric
from simulator._metrics.intervals import UNSEEN
from simulator._metrics.scores import SCORE_MEAN
from simulator._model import proofread
from simulator._model.design import Design, changed_options, is_cell
from simulator._model.parsing import spell
from simulator._present import numbers, words
from simulator._present.document import About
from simulator._present.terms import Terms, spaced
from simulator._version import VERSION

_ENOUGH_SCORES = 2000
_MOST_BOTS_NOTED = 12
_MOST_CELLS = 3
CHANCES_NOTE = "The chances are estimates, learned from other games at this table."

POINTER = (
    "These players choose at random, since the game has no strategy. For good play add --strategy learned: "
    "a bot then teaches itself the game in a few minutes."
)


def about(
    settings: Settings,
    designs: Sequence[Design],
    figures: Sequence[Figure],
    subject: str,
    code_warnings: Sequence[str],
    keywords: Mapping[str, object],
    *,
    varied: Collection[str] = (),
    note_bots: bool = True,
) -> About:
    """`designs` are all that were played, the base first. `keywords` are the command's further settings, as JSON."""
    design, terms = designs[0], Terms.of(designs).with_options(figures)
    has_asked_for_feel = settings.feel and not settings.feel.are_targets
    stored = {
        **design.plan.settings(),
        "games": settings.games,
        "precision": settings.precision,
        "seed": settings.seed,
        "seconds_per_turn": settings.seconds_per_turn,
        "detail": settings.detail,
        "code": dict(design.plan.catalogue.workspace.hashes),
        "version": VERSION,
        **({"feel": True, "effort": settings.feel.effort} if settings.feel and has_asked_for_feel else {}),
        **keywords,
    }
    warnings = list(dict.fromkeys(warning for each in designs for warning in each.rules.warnings()))
    warnings += [
        *proofread.warnings(design.game, design.layout.schema, (s for each in designs for s in each.line_up)),
        *code_warnings,
        *_rare_score_warnings(figures),
    ]
    notes = [
        *dict.fromkeys(note for each in designs for note in each.rules.assumptions()),
        *table_notes(designs),
        *reading_notes(design, terms, varied),
        *minute_notes(settings, figures),
        *feel_notes(figures),
        *(bot_notes(terms) if note_bots else ()),
    ]
    return About(design.game.title, subject, stored, warnings, notes, terms)


def table_notes(designs: Iterable[Design]) -> list[str]:
    return list(dict.fromkeys(note for design in designs for rows in design.tables.values() for note in rows.notes))


def reading_notes(design: Design, terms: Terms, varied: Collection[str] = ()) -> list[str]:
    """A value that is a variant, not a reading, shows among the changed rules instead."""
    varied = {design.plan.split_part(name)[0] for name in varied}
    told = [
        terms.setting(name, design.plan.value_of(name))
        for name, option in design.rules._options.items()
        if option.reading and not option._is_file and name not in varied
        if not option._readings or design.plan.rule(name) in option._readings
    ]
    return [f"Unclear rules, as played: {'; '.join(told)}."] if told else []


def minute_notes(settings: Settings, figures: Iterable[Figure]) -> list[str]:
    has_minutes = any(figure.quantity is Quantity.MINUTES for figure in figures)
    return [f"Minutes are an estimate, at {settings.seconds_per_turn:g} seconds a turn."] if has_minutes else []


def feel_notes(figures: Sequence[Figure]) -> list[str]:
    chances = of_metric(figures, *OF_CHANCES)
    notes = []
    if games := [each.games for each in known(chances) if each.games]:
        notes.append(f"The figures on tension are from at least {words.counted(min(games), 'game')}.")
    if known(chances):
        notes.append(f"{CHANCES_NOTE} A sharper eye might see the winner sooner.")
    if len(known(chances)) < len(chances):
        notes.append("Where the chances do not come true, or nobody's are in doubt, no figure is drawn from them.")
    if any(each.games for each in of_metric(figures, *OF_THE_BOT)):
        notes.append("Choices and skill are judged by a bot that taught itself.")
    return notes


def bot_notes(terms: Terms) -> list[str]:
    """If a bot plays with many values of a parameter, the first stands for all."""
    firsts = {name.partition(":")[0]: name for name in reversed(terms.bots) if terms.bots[name]}
    names = [name for name in terms.bots if len(terms.bots) <= 3 or name in firsts.values()]
    notes = [f"The bot “{terms.bot(name)}”: {terms.bots[name]}." for name in names if terms.bots[name]]
    return notes[:_MOST_BOTS_NOTED]


def _rare_score_warnings(figures: Iterable[Figure]) -> list[str]:
    """No interval can allow for a score of any size that has not come up."""
    games = min((score.games for score in known(of_metric(figures, SCORE_MEAN)) if score.games), default=None)
    if games is None or games >= _ENOUGH_SCORES:
        return []
    rare = f", from under 1 game in {numbers.fixed(games / UNSEEN)}," if games > 2 * UNSEEN else ""
    return [
        f"With only {words.counted(games, 'game')} a rare score{rare} may be missing, "
        "and a large one would move the average beyond its interval. Play more games."
    ]


def changed_rules(design: Design) -> dict[str, Label]:
    return {name: design.plan.value_of(name) for name in changed_options(design)}


def who_plays(design: Design, varied: Collection[str] = (), counts: Sequence[int] = (), rules: str = "") -> str:
    """Also says which rules differ from the printed ones. `rules` is said in place of listing those."""
    terms, varies_a_parameter = Terms.of([design]), any(map(design.plan.is_parameter, varied))
    line_up = [strategy.name if varies_a_parameter else repr(strategy) for strategy in design.line_up]
    parts = {"players": words.players(counts or [design.players])}
    if design.game._choices:
        alone = f"playing “{terms.bot(line_up[0])}”"
        parts["strategy"] = alone if design.players == 1 else terms.setting("strategy", ",".join(line_up))
    if design.plan.roles:
        parts["roles"] = terms.setting("roles", design.plan.value_of("roles"))
    if any(design.mistakes):
        parts["mistakes"] = terms.setting("mistakes", design.plan.stored("mistakes"))
    wholes = {design.plan.split_part(name)[0] for name in varied}
    cells = {cell.name for name in wholes if is_cell(design.rules, name) for cell in design.plan.cells(name)}
    if changed := {name: value for name, value in changed_rules(design).items() if name not in (*wholes, *cells)}:
        parts[""] = f"with {rules or _changes_in_brief(changed, terms)}"
    return ", ".join(part for name, part in parts.items() if name not in varied) or "the rules as varied"


def _changes_in_brief(changed: Mapping[str, Label], terms: Terms) -> str:
    """Many cells of a column that were set to one value are told together."""
    alike: dict[tuple[str, str, Label], list[str]] = {}
    for name, value in changed.items():
        table, _, rest = name.partition(".")
        if value is not None or rest:
            alike.setdefault((table, rest.rpartition(".")[2], value), []).append(name)
    told = []
    for (table, column, value), names in alike.items():
        if len(names) > _MOST_CELLS:
            rows = f"{len(names):,} rows of “{terms.name(table)}”"
            change = "left empty" if value is None else f"changed to {terms.value(names[0], value)}"
            told.append(f"the {spaced(column)} {change} in {rows}")
        else:
            told += [terms.setting(name, value) for name in names]
    return words.listing(told)


def command_for(name: str, design: Design, *flags: str) -> str:
    """That plays this design, from the present folder."""
    plan = design.plan
    game = plan.catalogue.reference.removeprefix(f"{Path.cwd()}{os.sep}")
    players = ["--players", str(design.players)] if design.players != design.game._seats._default else []
    roles = ["--roles", spell(plan.roles)] if plan.roles else []
    rules = [part for rule, value in changed_rules(design).items() for part in ("--set", f"{rule}={spell(value)}")]
    strategy = ["--strategy", spell(plan.stored("strategy"))]
    return words.command("fairdice", name, game, *players, *roles, *rules, *strategy, *flags)


def subject_of_one_sample(settings: Settings, design: Design, games: int, rules: str = "") -> str:
    return f"{who_plays(design, rules=rules)}; {words.counted(games, 'game')}, seed {settings.seed}"


def subject_of_many_samples(
    settings: Settings, design: Design, varied: Collection[str], each: str, rules: str = ""
) -> str:
    games = f"{words.counted(settings.games, 'game')} for"
    if settings.precision:
        games = f"win rates to ±{numbers.significant(settings.precision, 4)} in"
    return f"{who_plays(design, varied, rules=rules)}; {games} each {each}, seed {settings.seed}"


def table_of(players: int, level: float) -> str:
    """Who sits at a table, to follow "with"."""
    careless = f" making {numbers.percent_as_given(level)} of their choices at random" if level else ""
    return words.counted(players, "player") + careless


def unfinished_warnings(
    figures: Iterable[Figure], max_turns: int, where: str = "", what: str = "Win rates and lengths"
) -> list[str]:
    """A warning about the highest rate of unfinished games, if any is above 0."""
    worst = max(stalled(figures), key=by_value, default=None)
    if not (worst and worst.games):
        return []
    count = f"{round(worst.known_value * worst.games):,} of {words.counted(worst.games, 'game')}"
    return [
        f"{count}{where} were unfinished after {words.counted(max_turns, 'turn')}: {numbers.told(worst)}. "
        f"{what} are those of the finished games only."
    ]
