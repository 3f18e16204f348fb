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
_FEW, _NEARLY_ALL = 0.25, 0.9  # Of the players who are offered an option.
_FEW_PEERS = 2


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
    worth_if_offered: Figure | None  # Over just those.
    forced_if_offered: Figure | None
    stalls: bool  # Whether games stop finishing once one player may not take it.
    leads_to_rare_choice: bool  # Whether who must take it mostly comes to a choice that these bots hardly ever make.
    cost: float | None
    verdict: OptionVerdict
    usual_offers: float = 0  # The usual card's offered rate, if this one costs more than that.

    @property
    def figures(self) -> list[Figure]:
        return [figure for figure in (self.offered, self.picked, self.worth, self.forced, *self.more) if figure]

    def _as_if_often(self, whole: Figure | None, if_offered: Figure | None) -> Figure:
        assert whole and if_offered
        offered = self.offered.known_value
        if max(offered, self.usual_offers) >= _OFTEN:
            return whole
        return if_offered.scaled(_OFTEN * offered / self.usual_offers if offered < self.usual_offers else _OFTEN)

    @property
    def full_worth(self) -> Figure:
        """As it would be if the option were offered often. That few can pay for it is not made up for."""
        return self._as_if_often(self.worth, self.worth_if_offered)

    @property
    def full_forced(self) -> Figure:
        return self._as_if_often(self.forced, self.forced_if_offered)

    def is_misplayed(self, step: float) -> bool:
        """Whether a player surely does much better who is made to take it."""
        return self.offers >= FEW_GAMES and bool(self.forced) and self.full_forced.lowest > step / 2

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
    """An option is set beside the others of its choice; and beside basic ones only where there are few others."""
    options = _with_usual_offers(options)
    listed = (option for option in options if option.verdict is not OptionVerdict.DETAIL)
    peers = group_by(listed, lambda option: option.entry.choice)
    for choice, alike in peers.items():
        others = [option for option in alike if option.verdict is not OptionVerdict.BASIC]
        peers[choice] = others if sum(each.verdict not in EXEMPT for each in others) > _FEW_PEERS else alike
    found = [
        option
        if option.verdict in EXEMPT
        else replace(option, verdict=_verdict_on(option, peers[option.entry.choice], step))
        for option in options
    ]
    return [replace(each, verdict=OptionVerdict.UNUSED) if _is_crowded_out(each, found) else each for each in found]


def _with_usual_offers(options: Sequence[TestedOption]) -> list[TestedOption]:
    priced = group_by((option for option in options if option.cost is not None), lambda option: option.entry.choice)
    costs = {choice: statistics.median(each.cost or 0 for each in alike) for choice, alike in priced.items()}
    offers = {choice: statistics.median(each.offered.known_value for each in alike) for choice, alike in priced.items()}
    return [
        replace(option, usual_offers=offers[option.entry.choice])
        if option.cost is not None and option.cost > costs[option.entry.choice]
        else option
        for option in options
    ]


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
    return statistics.median([peer.full_worth.known_value for peer in taken] or [0])


def _seldom_picks(option: TestedOption, peers: Sequence[TestedOption]) -> float:
    """Where a player gets one of twenty options, each is taken seldom. So it must also be far below the others."""
    uptakes = [peer.uptake for peer in peers if peer.offered.value]
    return min(SELDOM, statistics.mean(uptakes) / 5) * option.offered.known_value


def _is_seldom_taken(option: TestedOption, peers: Sequence[TestedOption]) -> bool:
    if not option.picked.value and option.offered.lowest > 1 / 2:
        return True
    return option.picked.highest < _seldom_picks(option, peers)


def _usual_gain(option: TestedOption, peers: Sequence[TestedOption]) -> float:
    """A poor player gains from many options that it leaves. This is the upper quartile of what the others bring."""
    left = (peer for peer in peers if peer is not option and peer.offers >= FEW_GAMES and peer.uptake < _FEW)
    gains = sorted(peer.full_forced.known_value for peer in left)
    return gains[len(gains) * 3 // 4] if gains else 0


def _high_mark(typical: float, line: float) -> float:
    return max(line, _AHEAD * typical + line / 3)


def _stands_out(strength: Figure, typical: float, line: float) -> bool:
    return strength.known_value >= _high_mark(typical, line) and strength.lowest > max(line / 2, _AHEAD * typical)


def _verdict_on(option: TestedOption, peers: Sequence[TestedOption], step: float) -> OptionVerdict:
    games = option.offered.games or 0
    if option.offers < min(FEW_GAMES, games / 2) and games >= FEW_GAMES:
        return OptionVerdict.NOT_TESTED
    if not (option.worth and option.forced) or option.offers < FEW_GAMES:
        return OptionVerdict.UNCLEAR
    worth, forced = option.full_worth, option.full_forced
    typical, line, offered = _typical_worth(option, peers), DOMINANT_STEPS * step, option.offered.known_value
    high_mark, low_mark = _high_mark(typical, line), min(typical, 0) - line / 4
    # Once a game is decided, a bot takes anything. Such picks do not show that an option is of use.
    is_idle = max(-worth.lowest, worth.highest) < line / 4 and forced.highest < 0 and option.uptake < _FEW
    is_seldom = _is_seldom_taken(option, peers) or (is_idle and forced.known_value < -step)
    if is_seldom and option.is_misplayed(step):
        stands_out = _stands_out(forced, max(typical, _usual_gain(option, peers)), line)
        return OptionVerdict.DOMINANT if stands_out else OptionVerdict.NOT_TESTED
    if _stands_out(worth, typical, line):
        return OptionVerdict.DOMINANT
    if option.leads_to_rare_choice:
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
    may_be_seldom = option.picked.lowest < _seldom_picks(option, peers) and worth.lowest <= 0
    return OptionVerdict.USEFUL if is_clear and not may_be_seldom else OptionVerdict.UNCLEAR


def ranked(options: Sequence[TestedOption]) -> list[TestedOption]:
    """The flawed ones first, the worst of each kind leading, and cards before other options. Then by worth."""
    kinds = [*FLAWS, None, OptionVerdict.NOT_TESTED, *EXEMPT]

    def place(option: TestedOption) -> tuple[int, bool, float]:
        worth, forced = worth_of(option), forced_of(option)
        sizes = {
            OptionVerdict.DOMINANT: -max(option.full_worth.known_value, option.full_forced.known_value),
            OptionVerdict.TRAP: (worth if worth.highest < 0 else forced).known_value,
            OptionVerdict.UNUSED: option.picked.known_value,
        }
        kind = kinds.index(option.verdict if option.verdict in kinds else None)
        return kind, option.verdict in FLAWS and not option.entry.table, sizes.get(option.verdict, -worth.known_value)

    return sorted(options, key=place)
