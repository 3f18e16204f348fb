"""The verdict on an option, from its figures and those of the other options of its choice."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from simulator._metrics.figures import FEW_GAMES, Figure, group_by
from simulator._model.menus import Entry

DOMINANT_STEPS, _AHEAD = 1.6, 1.5  # A dominant option is worth so many steps, and so many times the typical one.
SELDOM, _OFTEN = 0.1, 0.4  # Shares of players who get an offer. A rarer option can do less, and is judged so.
_SHUNNED = 0.55  # An option is shunned below this part of the median option's picks.
_FEW, _NEARLY_ALL = 0.25, 0.9


class OptionVerdict(StrEnum):
    """The values are those of the column `verdict`."""

    DOMINANT = "dominant"
    TRAP = "trap"
    UNUSED = "unused"
    UNCLEAR = "cannot tell"
    USEFUL = "useful"
    NOT_TESTED = "not tested"
    BASIC = "basic"
    REQUIRED = "required"
    DETAIL = "detail"


FLAWS = (OptionVerdict.DOMINANT, OptionVerdict.TRAP, OptionVerdict.UNUSED)
EXEMPT = (OptionVerdict.BASIC, OptionVerdict.REQUIRED, OptionVerdict.DETAIL)  # They are measured, and not judged.


@dataclass(frozen=True)
class TestedOption:
    """One option. Its worth and forced are None if they were not asked for."""

    number: int
    entry: Entry
    offered: Figure
    picked: Figure
    worth: Figure | None
    forced: Figure | None
    more: list[Figure]
    offers: int  # The games in which the tested player was offered it.
    stalls: bool  # Whether games stop finishing once one player may not take it.
    cost: float | None
    verdict: OptionVerdict

    @property
    def figures(self) -> list[Figure]:
        return [figure for figure in (self.offered, self.picked, self.worth, self.forced, *self.more) if figure]

    @property
    def exposure(self) -> float:
        """Its figures over this are what they would be if it were offered often."""
        return min(self.offered.known_value / _OFTEN, 1) or 1

    def is_misplayed(self, step: float) -> bool:
        """Whether a player surely does much better who is made to take it."""
        return self.offers >= FEW_GAMES and bool(self.forced and self.forced.lowest > self.exposure * step / 2)

    @property
    def uptake(self) -> float:
        """Of those who are offered it, the share who take it."""
        return self.picked.known_value / (self.offered.known_value or 1)

    @property
    def is_taken_by_all(self) -> bool:
        return self.uptake >= _NEARLY_ALL and self.offered.known_value > _OFTEN


def worth_of(option: TestedOption) -> Figure:
    assert option.worth
    return option.worth


def forced_of(option: TestedOption) -> Figure:
    assert option.forced
    return option.forced


def judged(options: Sequence[TestedOption], step: float) -> list[TestedOption]:
    listed = (option for option in options if option.verdict not in (OptionVerdict.BASIC, OptionVerdict.DETAIL))
    peers = group_by(listed, lambda option: option.entry.choice)
    found = [
        option
        if option.verdict in EXEMPT
        else replace(option, verdict=_verdict_on(option, peers[option.entry.choice], step))
        for option in options
    ]
    return [replace(each, verdict=OptionVerdict.UNUSED) if _is_crowded_out(each, found) else each for each in found]


def _is_crowded_out(option: TestedOption, options: Sequence[TestedOption]) -> bool:
    """To be forced to take it is to go without a dominant card of the same cost. That says little of itself."""
    rivals = (other for other in options if (other.entry.choice, other.cost) == (option.entry.choice, option.cost))
    is_left = option.verdict is OptionVerdict.TRAP and option.cost is not None and worth_of(option).highest >= 0
    return is_left and any(other.verdict is OptionVerdict.DOMINANT for other in rivals)


def _typical_worth(option: TestedOption, of_its_choice: Sequence[TestedOption]) -> float:
    """The median worth of the other options that get taken. A required one counts only if there is no other."""
    others = [other for other in of_its_choice if other is not option]
    peers = others if len(others) == 1 else [other for other in others if other.verdict is not OptionVerdict.REQUIRED]
    taken = (peer for peer in peers if peer.worth and peer.picked.value and peer.offers >= FEW_GAMES)
    return statistics.median([worth_of(peer).known_value / peer.exposure for peer in taken] or [0])


def _is_seldom_taken(option: TestedOption, peers: Sequence[TestedOption]) -> bool:
    """Where a player gets one of twenty options, each is taken seldom. So it must also be far below the others."""
    offered, picked = option.offered, option.picked
    uptakes = [peer.uptake for peer in peers if peer.offered.value]
    if not picked.value and offered.lowest > 1 / 2:
        return True
    return picked.highest < min(SELDOM, statistics.mean(uptakes) / 5) * offered.known_value


def _verdict_on(option: TestedOption, peers: Sequence[TestedOption], step: float) -> OptionVerdict:
    games = option.offered.games or 0
    if option.offers < min(FEW_GAMES, games / 2) and games >= FEW_GAMES:
        return OptionVerdict.NOT_TESTED
    if not (option.worth and option.forced) or option.offers < FEW_GAMES:
        return OptionVerdict.UNCLEAR
    worth, forced = (figure.scaled(1 / option.exposure) for figure in (option.worth, option.forced))
    typical, line, offered = _typical_worth(option, peers), DOMINANT_STEPS * step, option.offered.known_value
    high_mark, low_mark = max(line, _AHEAD * typical + line / 3), min(typical, 0) - line / 4
    # Once a game is decided, a bot takes anything. Such picks do not show that an option is of use.
    is_idle = max(-worth.lowest, worth.highest) < line / 4 and forced.highest < 0 and option.uptake < _FEW
    is_seldom = _is_seldom_taken(option, peers) or (is_idle and forced.known_value < -step)
    strength = forced if is_seldom and option.is_misplayed(step) else worth
    if strength.known_value >= high_mark and strength.lowest > max(line / 2, _AHEAD * typical):
        return OptionVerdict.DOMINANT
    if strength is forced:
        return OptionVerdict.NOT_TESTED
    if worth.known_value <= low_mark and worth.highest < min(typical, 0) - line / 8:
        return OptionVerdict.TRAP
    # Coins are worth nothing at the end, so even a far too dear card is bought now and then.
    usual_picks = statistics.median(peer.picked.known_value for peer in peers)
    is_shunned = (
        option.entry.is_named and option.picked.highest < _SHUNNED * usual_picks and worth.lowest < max(typical, 0)
    )
    if (is_seldom or is_shunned) and offered > SELDOM and option.forced.highest < -step * offered:
        return OptionVerdict.TRAP
    usual_offers = statistics.median(peer.offered.known_value for peer in peers)
    if option.entry.is_declared and option.offered.highest < SELDOM * usual_offers:
        return OptionVerdict.NOT_TESTED
    if is_seldom:
        return OptionVerdict.UNUSED
    is_clear = worth.highest < high_mark + line / 4 and worth.lowest > low_mark - line / 4
    return OptionVerdict.USEFUL if is_clear else OptionVerdict.UNCLEAR


def ranked(options: Sequence[TestedOption]) -> list[TestedOption]:
    """The flawed ones first, the worst of each kind leading, and cards before other options. Then by worth."""
    kinds = [*FLAWS, None, OptionVerdict.NOT_TESTED, *EXEMPT]

    def place(option: TestedOption) -> tuple[int, bool, float]:
        worth, forced = worth_of(option), forced_of(option)
        sizes = {
            OptionVerdict.DOMINANT: -max(worth.known_value, forced.known_value) / option.exposure,
            OptionVerdict.TRAP: (worth if worth.highest < 0 else forced).known_value,
            OptionVerdict.UNUSED: option.picked.known_value,
        }
        kind = kinds.index(option.verdict if option.verdict in kinds else None)
        return kind, option.verdict in FLAWS and not option.entry.table, sizes.get(option.verdict, -worth.known_value)

    return sorted(options, key=place)
