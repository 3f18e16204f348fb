"""What learned bots add to a result: their warnings, their noise, and themselves."""

from collections.abc import Iterable
from dataclasses import replace

from simulator._analysis.bot_pool import BotPool
from simulator._bots import store
from simulator._bots.playing import SeatedBots
from simulator._bots.provider import bots_of
from simulator._bots.trained import TrainedBot
from simulator._errors import FairdiceError
from simulator._model.design import Design
from simulator._model.learned import Learned
from simulator._present.document import Document
from simulator._present.sentences.bots import UNPRACTISED, bot_noise_told, retraining_told, unsettled_told, weaknesses


def warnings_of(pool: BotPool, advises: bool = True) -> list[str]:
    unsettled = unsettled_told(trained for trained in bots_of(pool.seated) if trained not in pool.appraisals)
    weak = weaknesses(*pool.appraisals.values(), advises=advises)
    return [*map(retraining_told, pool.retrainings), *weak, *unsettled]


def unpractised_notes(designs: Iterable[Design]) -> list[str]:
    for design in designs:
        seated = design.bot_slot.bots
        if isinstance(seated, SeatedBots) and any(
            isinstance(strategy, Learned) and not strategy.adapts and bot and bot.rules_hash != seated.game.rules_hash
            for strategy, bot in zip(design.line_up, seated.by_seat, strict=True)
        ):
            return [UNPRACTISED]
    return []


def with_bots(document: Document, pool: BotPool) -> Document:
    """The bots' noise becomes a note, so that it goes along with every table and plot."""
    about = document.about
    warnings = list(dict.fromkeys([*about.warnings, *warnings_of(pool)]))
    notes = [*about.notes, bot_noise_told(pool.bot_noise, about.terms)] if pool.bot_noise else about.notes
    notes = [*notes, *unpractised_notes(pool.seated)]
    document = replace(document, about=replace(about, warnings=warnings, notes=notes))
    return carrying(document, bots_of(pool.seated).items()) if document.has_games else document


def carrying(document: Document, bots: Iterable[tuple[TrainedBot, str]]) -> Document:
    return replace(document, bots=[{"strategy": name, "saved": store.as_json(trained)} for trained, name in bots])


def carried(document: Document) -> dict[str, list[TrainedBot]]:
    found: dict[str, list[TrainedBot]] = {}
    try:
        for bot in document.bots:
            found.setdefault(bot["strategy"], []).append(store.from_json(bot["saved"]))
    except (store.DamagedBot, LookupError, TypeError):
        raise FairdiceError(
            "The bot in this result is damaged, so its games cannot be played again. Run anew."
        ) from None
    return found
