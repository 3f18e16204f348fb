"""`compare` and `impact`: what a change does, on the same dice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from simulator._analysis.playing import job_for, play, summarise
from simulator._analysis.settings import Settings
from simulator._analysis.summary import Summary, differences
from simulator._engine.session import Session
from simulator._errors import FairdiceError, SenselessRules, blame, unknown
from simulator._measures.figures import Difference, Label
from simulator._model.design import Design
from simulator._model.strategy import Strategy


@dataclass(frozen=True)
class Change:
    """A design, and how it differs from the base."""

    design: Design
    values: Mapping[str, Label] = field(default_factory=dict)
    first_seat: Strategy | None = None
    mechanic: str | None = None  # With `variant`, the names that `impact` gives it.
    variant: str | None = None


@dataclass(frozen=True)
class Contrast:
    change: Change
    summary: Summary
    differences: list[Difference]


@dataclass(frozen=True)
class SkippedVariant:
    mechanic: str
    variant: str
    reason: str

    def __str__(self) -> str:
        return f"The variant '{self.variant}' of {self.mechanic} is skipped. {self.reason}"


@dataclass(frozen=True)
class Comparison:
    settings: Settings
    base: Summary
    contrasts: list[Contrast]
    skipped: Sequence[SkippedVariant] = ()


def compare(session: Session, settings: Settings, base: Design, changes: Sequence[Change]) -> Comparison:
    (played,) = play(session, settings, [job_for(settings, base, *(change.design for change in changes))])
    first = summarise(settings, base, played.tallies[0])
    contrasts = []
    for change, tally, pair in zip(changes, played.tallies[1:], played.pairs, strict=True):
        summary = summarise(settings, change.design, tally)
        contrasts.append(Contrast(change, summary, differences(first, summary, pair)))
    return Comparison(settings, first, contrasts)


def change_of(base: Design, values: object) -> Change:
    if not values or not isinstance(values, Mapping):
        raise FairdiceError('Name what to change, as in --change goal=7, or change={"goal": 7} in Python.')
    plan = base.plan.changed(values)
    return Change(plan.design(), {name: plan.value_of(name) for name in values})


def impact(session: Session, settings: Settings, base: Design, mechanic: str | None) -> Comparison:
    """Without a name, of every mechanic."""
    mechanics = base.game.mechanics
    if not mechanics:
        raise FairdiceError(f"{base.game.title} declares no mechanics. Declare some, or use `compare --change`.")
    if mechanic is not None and mechanic not in mechanics:
        raise unknown("mechanic", mechanic, mechanics)
    changes, skipped = [], []
    for name in [mechanic] if mechanic else mechanics:
        own = []
        for variant in mechanics[name].variants:
            try:
                own.append(_declared_change(base, name, variant))
            except SenselessRules as error:
                skipped.append(SkippedVariant(name, variant, str(error)))
        changes += [change for change in own if not change.design.same_as(base)] or own
    if not changes:
        raise SenselessRules(" ".join(map(str, skipped)) or "The mechanic has no variants. Declare one.")
    return replace(compare(session, settings, base, changes), skipped=skipped)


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
