"""`compare` and `impact`: what a change does, on the same dice."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from simulator import _words as words
from simulator._analysis import findings
from simulator._analysis.paired import Pairing
from simulator._analysis.request import Request, unfinished_warning
from simulator._document import Document, Row
from simulator._engine.chunks import Played
from simulator._engine.session import Job
from simulator._errors import FairdiceError, SenselessRules, blame, unknown
from simulator._model.design import Design
from simulator._results.result import Result


@dataclass
class Variant:
    design: Design
    told: str  # As in "fox=off".
    labels: dict[str, str] = field(default_factory=dict)

    @property
    def lead(self) -> str:
        """How a sentence about it starts."""
        mechanic = self.design.game.mechanics.get(self.labels.get("mechanic", ""))
        is_absent = mechanic and mechanic.doc and self.labels["variant"] in ("off", "none")
        return f"without {mechanic.doc} ({self.told})" if mechanic and is_absent else f"with {self.told}"


def compare(game: Any, change: Mapping[str, Any] | None = None, **settings: Any) -> Result:
    """The effect of a change of options, `players`, `strategy` or `mistakes`. Other keywords are those of `run`."""
    request = Request("compare", game, settings)
    if not change or not isinstance(change, Mapping):
        raise FairdiceError('Name what to change, as in --change goal=7, or change={"goal": 7} in Python.')
    base, changed = request.plan.design(), request.plan.changed(change).design()
    variant = Variant(changed, words.assignments({name: changed.plan.value_of(name) for name in change}))
    with request.session:
        stored = {name: changed.plan.stored(name) for name in change}
        return request.finish(paired_document(request, "compare", base, [variant], change=stored))


def impact(game: Any, mechanic: str | None = None, **settings: Any) -> Result:
    """What a mechanic does to the game; without a name, what each does. Other keywords are those of `run`."""
    request = Request("impact", game, settings)
    with request.session:
        return request.finish(impact_document(request, request.plan.design(), mechanic))


def impact_document(request: Request, base: Design, mechanic: str | None) -> Document:
    mechanics = base.game.mechanics
    if not mechanics:
        raise FairdiceError(f"{base.game.title} declares no mechanics. Declare some, or use `compare --change`.")
    if mechanic is not None and mechanic not in mechanics:
        raise unknown("mechanic", mechanic, mechanics)
    variants, skipped = [], []
    for name in [mechanic] if mechanic else mechanics:
        own = []
        for label, changes in mechanics[name].variants.items():
            try:
                own.append(Variant(*_changed(base, changes), {"mechanic": name, "variant": label}))
            except SenselessRules as error:
                skipped.append(f"The variant '{label}' of {name} is skipped. {error}")
        variants += [variant for variant in own if not variant.design.same_as(base)] or own
    if not variants:
        raise SenselessRules(" ".join(skipped) or "The mechanic has no variants. Declare one.")
    document = paired_document(request, "impact", base, variants, mechanic=mechanic)
    document.warnings += skipped
    return document


def _changed(base: Design, changes: Mapping[str, Any]) -> tuple[Design, str]:
    try:
        changes = {
            name: value(base.rules) if callable(value) and name not in ("first_seat", "strategy") else value
            for name, value in changes.items()
        }
    except Exception as error:
        raise FairdiceError(blame(error)) from error
    first_seat = changes.pop("first_seat", None)
    plan = base.plan.changed(changes)
    told = [words.assignments({name: plan.value_of(name) for name in changes})] * bool(changes)
    if first_seat:
        plan = replace(plan, strategies=(plan.catalogue.strategy(first_seat), *plan.design().line_up[1:]))
        told.append(f"seat 1 playing {plan.strategies[0]}")
    return plan.design(), " and ".join(told)


def paired_document(request: Request, command: str, base: Design, variants: list[Variant], **own: Any) -> Document:
    def pairings(job: Job, played: Played) -> list[Pairing]:
        first, *others = request.samples(job, played)
        return [Pairing(first, *pair) for pair in zip(others, played.pairs, strict=True)]

    job = request.job(base, *(variant.design for variant in variants))
    (played,) = request.play([job], lambda *played: [row for pairing in pairings(*played) for row in pairing.rows])
    rows: list[Row] = []
    told, warnings, sides = [], [], []
    for variant, pairing in zip(variants, pairings(job, played), strict=True):
        differences = pairing.rows
        rows += [{**row, **variant.labels} for row in differences]
        told.append(f"{words.sentence(variant.lead)}, {findings.of_change(differences)}")
        warnings += unfinished_warning(pairing.changed.rows, base.max_turns, f" with {variant.told}")
        sides.append(
            {
                "told": variant.told,
                "lead": variant.lead,
                **variant.labels,
                "finding": told[-1],
                "lengths": pairing.changed.histogram(),
                "rows": pairing.changed.rows,
            }
        )
    first = request.sample(base, played)
    views = {}
    for name in dict.fromkeys(variant.labels.get("mechanic") for variant in variants):
        if name and request.detail and (event := base.game.mechanics[name].event):
            views[event] = base.events[event].doc or event
            told.append(findings.players_view(first.rows, event, views[event]))
    document = request.document(
        command, job.designs, rows, "\n".join(filter(None, told)), games=first.tally.games, **own
    )
    document.warnings += unfinished_warning(first.rows, base.max_turns) + warnings
    document.plot_data = {
        "base": {"told": "as it is", "lengths": first.histogram(), "rows": first.rows},
        "variants": sides,
        "views": views,
    }
    return document
