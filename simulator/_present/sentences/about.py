"""What every result says around its finding: who played, the settings, the warnings and the assumptions."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from simulator._analysis.settings import Settings, changed_options
from simulator._analysis.verdicts import stalled
from simulator._measures.figures import Figure, Label, by_value
from simulator._model import proofread
from simulator._model.design import Design
from simulator._model.parsing import spell
from simulator._present import words
from simulator._present.documents import About
from simulator._version import VERSION


def about(
    settings: Settings,
    designs: Sequence[Design],
    figures: Iterable[Figure],
    *,
    subject: str,
    code_warnings: Sequence[str],
    own: Mapping[str, object],
    varied: Collection[str] = (),
) -> About:
    """`designs` are all that were played, the base first. `own` are the command's settings, as JSON."""
    design = designs[0]
    stored = {
        **design.plan.settings(),
        "games": settings.games,
        "precision": settings.precision,
        "seed": settings.seed,
        "seconds_per_turn": settings.seconds_per_turn,
        "detail": settings.detail,
        "code": dict(design.plan.catalogue.workspace.hashes),
        "version": VERSION,
        **own,
    }
    warnings = list(dict.fromkeys(warning for each in designs for warning in each.rules.warnings()))
    warnings += [
        *proofread.warnings(design.game, design.layout.schema, (s for each in designs for s in each.line_up)),
        *code_warnings,
    ]
    notes = list(dict.fromkeys(note for each in designs for note in each.rules.assumptions()))
    if readings := _readings(design, varied):
        notes.append(f"Unclear rules are read as {words.assignments(readings)}.")
    if any(figure.metric.startswith("minutes_") for figure in figures):
        notes.append(f"Minutes are an estimate, at {settings.seconds_per_turn:g} seconds a turn.")
    return About(design.game.title, subject, stored, warnings, notes)


def _readings(design: Design, varied: Collection[str]) -> dict[str, Label]:
    return {
        name: design.plan.value_of(name)
        for name, option in design.rules._options.items()
        if option.reading and not option._is_file and name not in varied
    }


def changed_rules(design: Design) -> dict[str, Label]:
    return {name: design.plan.value_of(name) for name in changed_options(design)}


def who_plays(design: Design, varied: Collection[str] = ()) -> str:
    """And under which rules that are not the printed ones."""
    varies_a_parameter = any("." in name for name in varied)
    line_up = [strategy.name if varies_a_parameter else repr(strategy) for strategy in design.line_up]
    parts = {"players": words.counted(design.players, "player")}
    if design.game._choices:
        parts["strategy"] = f"strategy {line_up[0]}" if len(set(line_up)) == 1 else f"strategies {', '.join(line_up)}"
    if any(design.mistakes):
        parts["mistakes"] = f"mistakes {spell(design.plan.stored('mistakes'))}"
    parts |= {name: words.assignments({name: value}) for name, value in changed_rules(design).items()}
    return ", ".join(part for name, part in parts.items() if name not in varied) or "the rules as varied"


def subject_of_one_sample(settings: Settings, design: Design, games: int) -> str:
    return f"{who_plays(design)}; {words.counted(games, 'game')}, seed {settings.seed}"


def subject_of_many_samples(settings: Settings, design: Design, varied: Collection[str], each: str) -> str:
    games = f"to ±{settings.precision:g}" if settings.precision else words.counted(settings.games, "game")
    return f"{who_plays(design, varied)}; {games} a {each}, seed {settings.seed}"


def unfinished_warnings(figures: Iterable[Figure], max_turns: int, where: str = "") -> list[str]:
    """One for the worst of some rates of unfinished games, or none."""
    worst = max(stalled(figures), key=by_value, default=None)
    if not (worst and worst.games):
        return []
    count = f"{round(worst.known_value * worst.games):,} of {words.counted(worst.games, 'game')}"
    return [
        f"{count}{where} were unfinished after {words.counted(max_turns, 'turn')}: {words.with_margin(worst)}. "
        "Win rates and lengths are those of the finished games only."
    ]
