"""`compare`: what a change does, on the same dice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from simulator._analysis.bot_pool import bot_noise_of, paced
from simulator._analysis.feel.measuring import with_feel
from simulator._analysis.playing import job_for, play, summarise
from simulator._analysis.settings import Settings
from simulator._analysis.summary import Summary, differences
from simulator._analysis.verdicts import NO_BOT_NOISE, BotNoise
from simulator._engine.session import Session
from simulator._errors import FairdiceError
from simulator._metrics.figures import Difference, Effect, Label, Labels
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
    is_reading: bool = False  # Then those two name an option and its value.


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
    bot_noise: BotNoise = field(default_factory=dict)

    @property
    def shows_an_effect(self) -> bool:
        return any(each.effect is Effect.REAL for contrast in self.contrasts for each in contrast.differences)


def play_comparison(
    session: Session,
    settings: Settings,
    base: Design,
    changes: Sequence[Change],
    by_seat: bool = True,
    of_bots: bool = False,
) -> Comparison:
    """`of_bots` compares the ways of playing themselves, so a learned one needs no other beside it."""
    designs = [base, *(change.design for change in changes)]
    settings = paced(session, settings, designs)
    (played,) = play(session, settings, [job_for(settings, *designs)])
    bot_noise = NO_BOT_NOISE if of_bots else bot_noise_of(session, settings, designs)
    first = with_feel(session, settings, replace(summarise(settings, base, played.tallies[0]), by_seat=by_seat))
    contrasts = []
    for change, tally, pair in zip(changes, played.tallies[1:], played.pairs, strict=True):
        summary = with_feel(session, settings, replace(summarise(settings, change.design, tally), by_seat=by_seat))
        contrasts.append(Contrast(change, summary, differences(first, summary, pair, len(changes), bot_noise)))
    return Comparison(settings, first, contrasts, bot_noise=bot_noise)


def change_of(base: Design, values: object) -> Change:
    if not values or not isinstance(values, Mapping):
        raise FairdiceError("Name what to change, as in --change goal=7, or an older version, as in --against old.py.")
    plan = base.plan.changed(values)
    return Change(plan.design(), {name: plan.value_of(name) for name in values})


def labelled_pair(base: Design, change: Change) -> list[tuple[Labels, Design]]:
    return [({"variant": "base"}, base), ({"variant": "changed"}, change.design)]
