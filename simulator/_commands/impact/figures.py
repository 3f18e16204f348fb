"""`impact`: what a game's declared mechanics do."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from simulator._analysis.bot_pool import paced
from simulator._analysis.effects import judged
from simulator._analysis.settings import Settings
from simulator._commands.compare.figures import Change, Comparison, Contrast, SkippedVariant, play_comparison
from simulator._commands.impact.luck import can_tell_luck, skills
from simulator._engine.session import Session
from simulator._errors import FairdiceError, SenselessRules, blame, unknown
from simulator._metrics import intervals
from simulator._metrics.definitions import Quantity, define
from simulator._metrics.encounters import by_times_met
from simulator._metrics.figures import Figure, Labels
from simulator._model.declarations import ABSENT
from simulator._model.design import Design

MOST_IN_DEPTH = 4  # With more mechanics, each gets one line.
MET_RATE = define("met_rate", Quantity.SHARE)


def play_impact(session: Session, settings: Settings, base: Design, names: Sequence[str], in_depth: bool) -> Comparison:
    """Without names, of every mechanic. In depth, also from a player's view, and for the part that luck plays."""
    changes, skipped = declared_changes(base, names)
    comparison, settings = None, paced(session, settings, [base, *(change.design for change in changes)])
    if in_depth and not settings.detail:
        with suppress(FairdiceError):  # A fault in what only `detail` runs must not cost the rest of the answer.
            comparison = play_comparison(session, replace(settings, detail=True), base, changes, by_seat=False)
    comparison = replace(
        comparison or play_comparison(session, settings, base, changes), settings=settings, skipped=skipped
    )
    if in_depth:
        with suppress(FairdiceError):  # Nor must one that only random players meet.
            return _with_luck(session, comparison)
    return comparison


def _with_luck(session: Session, comparison: Comparison) -> Comparison:
    base, contrasts = comparison.base, list(comparison.contrasts)
    alike = [
        at
        for at, contrast in enumerate(contrasts)
        if can_tell_luck(contrast.summary) and contrast.summary.design.players == base.design.players
    ]
    if not (alike and can_tell_luck(base)):
        return comparison
    rates, deltas = skills(session, comparison.settings, [base, *(contrasts[at].summary for at in alike)])
    if not rates:
        return comparison
    for at, rate, delta in zip(alike, rates[1:], deltas, strict=True):
        contrast = contrasts[at]
        differences = judged([*contrast.differences, delta], len(contrasts), comparison.bot_noise)
        contrasts[at] = Contrast(contrast.change, replace(contrast.summary, extra=(rate,)), differences)
    return replace(comparison, base=replace(base, extra=(rates[0],)), contrasts=contrasts)


def mechanics_in_use(base: Design) -> list[str]:
    """All but those that these rules have switched off already."""

    def is_off(name: str) -> bool:
        with suppress(SenselessRules):
            absences = (variant for variant in base.game.mechanics[name].variants if variant in ABSENT)
            return any(_declared_change(base, name, variant).design.same_as(base) for variant in absences)
        return False

    return [name for name in base.game.mechanics if not is_off(name)]


def declared_changes(base: Design, names: Sequence[str]) -> tuple[Sequence[Change], list[SkippedVariant]]:
    mechanics = base.game.mechanics
    if not mechanics:
        raise FairdiceError(f"{base.game.title} declares no mechanics. Declare some, or use `compare --change`.")
    for name in (each for each in names if each not in mechanics):
        raise unknown("mechanic", name, mechanics)
    changes, skipped = [], []
    for name in names or mechanics:
        of_mechanic = []
        for variant in mechanics[name].variants:
            try:
                of_mechanic.append(_declared_change(base, name, variant))
            except SenselessRules as error:
                skipped.append(SkippedVariant(name, variant, str(error)))
        changes += [change for change in of_mechanic if not change.design.same_as(base)] or of_mechanic
    if not changes:
        raise SenselessRules(" ".join(map(str, skipped)) or "The mechanic has no variants. Declare one.")
    return changes, skipped


def _declared_change(base: Design, mechanic: str, variant: str) -> Change:
    try:
        values = {
            name: value(base.rules) if callable(value) and name not in ("first_seat", "strategy") else value
            for name, value in base.game.mechanics[mechanic].variants[variant].items()
        }
    except Exception as error:
        raise FairdiceError(blame(error)) from error
    named = values.pop("first_seat", None)
    plan = base.plan.changed(values)
    in_force = {name: plan.value_of(name) for name in values}
    first_seat = plan.catalogue.strategy(named) if named else None
    if first_seat:
        plan = replace(plan, strategies=(first_seat, *plan.design().line_up[1:]))
    return Change(plan.design(), in_force, first_seat, mechanic, variant)


def labelled_designs(base: Design, changes: Iterable[Change]) -> list[tuple[Labels, Design]]:
    variants = (({"mechanic": change.mechanic, "variant": change.variant}, change.design) for change in changes)
    return [({"mechanic": None, "variant": "base"}, base), *variants]


def share_of_players(figures: Sequence[Figure], event: str, players: int) -> dict[str, Figure]:
    """How many meet an event so many times. The players of one game count as one, since they share its length."""
    groups = by_times_met(figures, event)
    total = sum(group.games or 0 for group in groups.values())
    games = max(total // players, 1)
    return {times: intervals.share(MET_RATE, (group.games or 0) / total, games) for times, group in groups.items()}
