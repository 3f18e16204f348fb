"""The sentences on cards and other options. They name no command and no code, so that a report can have them."""

from collections.abc import Sequence

from simulator._commands.choices.combinations import Combination
from simulator._commands.choices.document import decimals_of
from simulator._commands.choices.endless import PROOF, Endless
from simulator._commands.choices.figures import Choices
from simulator._commands.choices.verdicts import FLAWS, SELDOM, OptionVerdict, TestedOption, forced_of, worth_of
from simulator._commands.choices.ways import Way
from simulator._metrics.figures import Figure, Unit
from simulator._present import numbers, words
from simulator._present.terms import UNIT_NAMES, Terms

_MOST_TOLD, _MOST_NAMED, _MOST_PAIRS = 2, 6, 3
FLAW_WORDS = {  # For one option, and for several.
    OptionVerdict.DOMINANT: ("is dominant", "are dominant"),
    OptionVerdict.TRAP: ("is a trap", "are traps"),
    OptionVerdict.UNUSED: ("is unused", "are unused"),
}


def amount(figure: Figure) -> str:
    return numbers.told(figure, decimals_of(figure), unit=False)


class Findings:
    def __init__(self, played: Choices, terms: Terms) -> None:
        self._played, self._terms = played, terms
        listed = [option for option in played.options if option.verdict is not OptionVerdict.DETAIL]
        self._noun = "card" if listed and all(each.entry.table or each.entry.is_a_pass for each in listed) else "option"

    def name(self, option: TestedOption) -> str:
        return self._terms.offer_in_prose(option.offered)

    def names(self, options: Sequence[TestedOption], last: str = "and") -> str:
        return words.short_listing([*map(self.name, options)], _MOST_NAMED, last)

    def does(self, change: Figure) -> str:
        """What a change in a player's outcome comes to, to follow "a player"."""
        is_gain, unit = change.known_value > 0, self._played.results.unit
        size = amount(change if is_gain else change.scaled(-1))
        if unit is Unit.WINS:
            return f"wins {size} {'more' if is_gain else 'fewer'} games in 100"
        if unit is Unit.POINTS:
            return f"scores {size} points {'more' if is_gain != self._played.design.game.lowest_score_wins else 'less'}"
        return f"needs {size} {'fewer' if is_gain else 'more'} turns"

    def _if_forced(self, option: TestedOption) -> str:
        return self._of_a_player(option, "must take it at the first chance", option.forced, option.forced_if_offered)

    def _if_banned(self, option: TestedOption) -> str:
        losses = (figure and figure.scaled(-1) for figure in (option.worth, option.worth_if_offered))
        return self._of_a_player(option, "may never take it", *losses)

    def _of_a_player(self, option: TestedOption, who: str, change: Figure | None, if_offered: Figure | None) -> str:
        """A rare card does little to all games together, however much to its own."""
        assert change and if_offered
        if option.offered.known_value >= SELDOM:
            return f"a player who {who} {self.does(change)}"
        offered = f"only {numbers.told(option.offered)} of players are offered it"
        return f"{offered}, but one of those who {who} {self.does(if_offered)}"

    def _taken(self, option: TestedOption) -> str:
        taken = f"{numbers.told(option.picked)} take it" if option.picked.value else "none takes it"
        return f"{numbers.told(option.offered)} of players are offered it, and {taken}"

    def flaw(self, option: TestedOption) -> str:
        head = f"{self.name(option)} {FLAW_WORDS[option.verdict][0]}"
        if option.verdict is OptionVerdict.UNUSED:
            return f"{head}: {self._taken(option)}."
        if option.verdict is OptionVerdict.TRAP and worth_of(option).highest >= 0:
            return f"{head}: {self._if_forced(option)}. Left to themselves, {self._taken(option)}."
        if option.verdict is OptionVerdict.DOMINANT and forced_of(option).known_value > worth_of(option).known_value:
            return f"{head}, though these bots miss it: {self._if_forced(option)}."
        return words.joined(f"{head}: {self._if_banned(option)}.", self._beside_like_cost(option))

    def _beside_like_cost(self, option: TestedOption) -> str:
        verdicts = (*FLAWS, OptionVerdict.USEFUL, OptionVerdict.UNCLEAR)
        alike = [
            other
            for other in self._played.having(*verdicts)
            if other is not option and (other.entry.choice, other.cost) == (option.entry.choice, option.cost)
        ]
        best = max(alike, key=lambda other: worth_of(other).known_value, default=None)
        is_comparable = option.verdict is OptionVerdict.DOMINANT and option.offered.known_value >= SELDOM
        if not (best and is_comparable and option.cost is not None) or best.verdict is OptionVerdict.DOMINANT:
            return ""
        which = "The best of the other cards" if alike[1:] else "The only other card"
        costs = "cost" if alike[1:] else "costs"
        return f"{which} that {costs} {option.cost:g}, {self.name(best)}, is worth {amount(worth_of(best))}."

    def whether_meant(self) -> str:
        essential = self._played.essential
        if essential[1:]:
            return f"Nearly all who can take {self.names(essential)} do so. Are those meant to be essential?"
        return "".join(
            f"Nearly all who can take {self.name(one)} do so. Is it meant to be essential?" for one in essential
        )

    def paragraphs(self) -> list[str]:
        played, told = self._played, []
        if not played.options:
            return ["No choice was put in these games."]
        for flaw, (one, several) in FLAW_WORDS.items():
            flawed = played.having(flaw)
            most = 0 if flaw is OptionVerdict.UNUSED and flawed[_MOST_TOLD:] else _MOST_TOLD
            rest = flawed[most:]
            also = f"{self.names(rest)} {several if rest[1:] else one}{' too' if most else ': few players take them'}."
            question = self.whether_meant() if flaw is OptionVerdict.DOMINANT else ""
            told.append(words.joined(*map(self.flaw, flawed[:most]), also if rest else "", question))
        last = words.joined(self._the_fine_ones() if any(told) else self._no_flaw(), self.doubts())
        return [*filter(None, [self.endless(), *told, last])]

    def _the_fine_ones(self) -> str:
        useful = self._played.having(OptionVerdict.USEFUL)
        return f"{words.counted(len(useful), f'other {self._noun}')} {'are' if useful[1:] else 'is'} fine." * bool(
            useful
        )

    def _no_flaw(self) -> str:
        is_open = bool(self._played.having(OptionVerdict.UNCLEAR, OptionVerdict.NOT_TESTED))
        none = f"No {self._noun} is {'shown to be ' if is_open else ''}dominant, a trap or unused."
        useful = sorted(self._played.having(OptionVerdict.USEFUL), key=lambda each: -worth_of(each).known_value)
        if not (useful and worth_of(useful[0]).lowest > 0) or self._played.having(OptionVerdict.UNCLEAR):
            return none
        best, worth = useful[0], worth_of(useful[0])
        is_ahead = all(worth_of(other).highest < worth.lowest for other in useful[1:])
        rank = "which is worth most" if is_ahead else "one of those worth most"
        return f"{none} Without {self.name(best)}, {rank}, a player {self.does(worth.scaled(-1))}."

    def doubts(self) -> str:
        unclear, untested = map(self._played.having, (OptionVerdict.UNCLEAR, OptionVerdict.NOT_TESTED))
        missed = [option for option in untested if option in self._played.misplayed]
        unpractised = [option for option in untested if option.leads_to_rare_choice and option not in missed]
        unmet = [option for option in untested if option not in (*missed, *unpractised)]
        return words.joined(
            f"About {self.names(unclear)} we cannot tell; more games may settle it." if unclear else "",
            f"Not tested, since these bots were hardly ever offered {_them(unmet)}: {self.names(unmet)}."
            if unmet
            else "",
            f"Not tested, since these bots are wrong to leave {_them(missed)}: {self.names(missed)}." if missed else "",
            f"Not tested, since these bots hardly ever make the choice that comes with {_them(unpractised)}: "
            f"{self.names(unpractised)}."
            if unpractised
            else "",
        )

    def misplay(self) -> str:
        if not self._played.misplayed:
            return ""
        worst, *others = self._played.misplayed
        also = f" The same goes for {self.names(others)}." if others else ""
        return (
            f"These bots are wrong about {self.name(worst)}: {self._if_forced(worst)}.{also} "
            "Better players may find other figures for all the rest."
        )

    def in_brief(self) -> str:
        """Whether any is broken, with the worst of each kind."""
        played = self._played
        broken = played.having(OptionVerdict.DOMINANT, OptionVerdict.TRAP)
        if not (broken or played.endless):
            unused = played.having(OptionVerdict.UNUSED)
            if not unused:
                return words.joined(self._no_flaw(), self.doubts())
            return f"We found none too strong, but hardly anybody takes {self.names(unused, 'or')}."
        dominant = played.having(OptionVerdict.DOMINANT)
        shunned = [each for each in played.having(*FLAWS[1:]) if dominant and worth_of(each).highest >= 0]
        traps = [option for option in played.having(OptionVerdict.TRAP) if option not in shunned]
        is_sure = played.endless or any(each not in played.essential for each in played.having(FLAWS[0]) or broken)
        told = ["Yes." if is_sure else "Perhaps.", self.endless()]
        for worst, *rest in filter(None, [dominant, traps]):
            one, several = FLAW_WORDS[worst.verdict]
            told += [self.flaw(worst), f"{self.names(rest)} {several if rest[1:] else one} too." if rest else ""]
            told.append(self.whether_meant() if worst.verdict is OptionVerdict.DOMINANT else "")
        return words.joined(*told, f"Few players have any use for {self.names(shunned, 'or')}." if shunned else "")

    def endless(self) -> str:
        return _endless_told(self._played.endless) if self._played.endless else ""

    def further(self) -> list[str]:
        """What needs no change, and how the cards go together."""
        played, basic = self._played, self._played.having(OptionVerdict.BASIC)
        required = [option for option in played.having(OptionVerdict.REQUIRED) if option.entry.name != "None"]
        told = [
            f"Basic, and so not judged: {self.names(basic)}." if basic else "",
            f"Required, since nobody can do without: {self.names(required)}." if required else "",
            self._way(played.way) if played.way and played.way.crowds_out is not None else "",
            *map(self._combination, played.combinations.found[:_MOST_PAIRS]),
        ]
        if played.combinations.tried and not played.combinations.found:
            told.append(f"Of the strongest {self._noun}s, we found no two that gain more together than each alone.")
        return [*filter(None, told)]

    def _way(self, way: Way) -> str:
        leader, *partners = way.options
        names = self.name(leader) + (f" with {self.names(partners)}" if partners else "")
        verdict = "One way to win crowds" if way.crowds_out else "We found no way to win that crowds"
        verdict += " out the others."
        if not partners:  # Its figure has been told already.
            return f"{verdict} The strongest is {names}."
        return f"{verdict} The strongest is {names}: a player who must do without {self.does(way.worth.scaled(-1))}."

    def _combination(self, pair: Combination) -> str:
        first, second, unit = self.name(pair.first), self.name(pair.second), UNIT_NAMES[self._played.results.unit]
        return (
            f"{first} and {second} work together: having both gains {amount(pair.gain)} {unit} more than each alone "
            f"adds up to. Without {second}, {first} is worth only {amount(pair.without_second)}."
        )


def _them(options: Sequence[TestedOption]) -> str:
    return "them" if options[1:] else "it"


def _endless_told(endless: Endless) -> str:
    takes = f"chooses {words.short_listing(endless.options, _MOST_NAMED)}" if endless.options else "chooses"
    gain = f" Every {PROOF // 2:,} choices gain {words.counted(endless.gain, 'point')}." if endless.gain > 0 else ""
    return (
        f"A turn can go on without end: in round {endless.round} of one game, seat {endless.seat} {takes} again and "
        f"again, until we stopped it after {PROOF:,} choices.{gain}"
    )
