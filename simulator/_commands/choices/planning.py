"""Finds the learned bots that plan for a ban, so that an option's worth is what a player loses who knows of it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from simulator._bots.bans import BanLessons
from simulator._bots.behaviour import fits
from simulator._bots.machine import Ban
from simulator._bots.playing import BotFollower, SeatedBots
from simulator._commands.choices import survey
from simulator._engine.experiments import Experiment
from simulator._engine.match import Match
from simulator._engine.session import Session
from simulator._model.declarations import Subset
from simulator._model.design import Design
from simulator._model.game import Player
from simulator._model.interventions import Intervention
from simulator._position.compiled import OptionKey

Planned = dict[Experiment, dict[int, SeatedBots]]  # By focal seat.
Sightings = Mapping[OptionKey, set[frozenset[int]]]  # The entries that an option was counted under, each time.


def _sightings(design: Design, intervention: Intervention) -> Sightings:
    """Bots know an option by its numbers, and experiments by its entries in a menu."""
    found: dict[OptionKey, set[frozenset[int]]] = defaultdict(set)

    def note(match: Match, choice: str, options: Sequence[Any], player: Player) -> None:
        if choice in intervention.menus and not isinstance(design.game._choices[choice], Subset):
            assert isinstance(match.follower, BotFollower)
            match.follower.catch_up()
            for at in survey.spread_over(options):
                entries = intervention.menus[choice].entries_of(match.game, options[at], player)
                found[match.follower.position.option_key(at)].add(frozenset(entries))

    survey.watch(design, note)
    return found


def _ban_of(experiment: Experiment, sightings: Sightings) -> Ban:
    """Empty where the numbers do not tell the banned options from others, as for objects that change in play."""
    ban = []
    for key, counted_under in sightings.items():
        are_banned = {not entries.isdisjoint(experiment.entries) for entries in counted_under}
        if len(are_banned) > 1:
            return ()
        ban += [key] if True in are_banned else []
    return tuple(sorted(ban))


class Planner:
    """For a design and its variants. A bot that has only been adapted plans for the bans that the first one did."""

    def __init__(self, session: Session, first: Design, intervention: Intervention) -> None:
        self._session, self._first, self._intervention = session, first, intervention
        self._sightings: dict[str, Sightings] = {}
        self._found: dict[tuple[SeatedBots, Experiment], dict[int, SeatedBots]] = {}

    def planned(self, design: Design, bans: Sequence[Experiment]) -> Planned:
        seated, session = design.bot_slot.bots, self._session
        if not isinstance(seated, SeatedBots):
            return {}
        experts = {seat: each for seat, each in enumerate(seated.by_seat) if each and seat not in seated.levels}
        bots = list(dict.fromkeys(experts.values()))
        if not bots or not all(fits(bot, seated.game) for bot in bots):  # It was seated for a quick try.
            return {}
        if design is not self._first and any(bot.is_adapted for bot in bots):
            bans = list(self.planned(self._first, bans))
        pool = session.threads.pool if session.threads.slots > 1 else None
        lessons = {trained: BanLessons(trained, seated.game, pool, session.stop) for trained in bots}
        new = [experiment for experiment in bans if (seated, experiment) not in self._found]
        for done, experiment in enumerate(new):
            session.progress.show("Planning for bans", done / len(new))
            ban = _ban_of(experiment, self._sightings_in(design, seated))
            planners = {trained: ban and each.bot_for(ban) for trained, each in lessons.items()}
            self._found[seated, experiment] = {
                seat: seated.knowing(seat, ban, bot) for seat, trained in experts.items() if (bot := planners[trained])
            }
        return {experiment: found for experiment in bans if (found := self._found[seated, experiment])}

    def _sightings_in(self, design: Design, seated: SeatedBots) -> Sightings:
        if (code := seated.game.code_hash) not in self._sightings:
            self._sightings[code] = _sightings(design, self._intervention)
        return self._sightings[code]
