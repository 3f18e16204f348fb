"""Which options are dominant, traps or unused."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from simulator._commands.choices.figures import Choices
from simulator._commands.choices.verdicts import FLAWS, OptionVerdict, TestedOption, ranked, worth_of
from simulator._commands.choices.ways import Ways
from simulator._metrics.figures import Figure, Unit, by_value, of_metric
from simulator._metrics.options import FORCED, INSISTED_RATE, OFFERED_RATE, PICK_RATE, PICK_ROUND_MEAN, WORTH
from simulator._present import numbers, words
from simulator._present.brief import with_more
from simulator._present.document import Document
from simulator._present.sentences.about import about, who_plays
from simulator._present.tables import Cells, side_by_side
from simulator._present.terms import Terms, spaced

_MOST_TOLD, _MOST_NAMED, _MOST_PAIRS = 2, 6, 3
_IN_UNITS = {Unit.WINS: "wins", Unit.POINTS: "score", Unit.TURNS: "speed"}
_MOST_OPTIONS = 24
FLAW_WORDS = {  # For one option, and for several.
    OptionVerdict.DOMINANT: ("is dominant", "are dominant"),
    OptionVerdict.TRAP: ("is a trap", "are traps"),
    OptionVerdict.UNUSED: ("is unused", "are unused"),
}


@dataclass(frozen=True, eq=False)
class OptionLine:
    name: str
    verdict: OptionVerdict
    offered: Figure
    picked: Figure
    worth: Figure
    forced: Figure
    round: Figure  # In which it is first taken.


class ChoicesDocument(Document):
    """Its figures of worth are labelled with `verdict`."""

    command = "choices"

    @cached_property
    def options(self) -> list[OptionLine]:
        """The flawed ones first."""
        metrics = (OFFERED_RATE, PICK_RATE, WORTH, FORCED, PICK_ROUND_MEAN)
        figures = {(figure.metric, figure.offer): figure for figure in self.figures}
        return [
            OptionLine(
                self.about.terms.offer(worth),
                OptionVerdict(str(worth.labels["verdict"])),
                *(figures[metric, worth.offer] for metric in metrics),
            )
            for worth in of_metric(self.figures, WORTH)
        ]

    def brief_table(self) -> Cells:
        lines = self.options[:_MOST_OPTIONS]
        return with_more(options_table(lines, self.about.terms), len(self.options) - len(lines)) if lines else []


def tell_choices(played: Choices, code_warnings: Sequence[str]) -> ChoicesDocument:
    settings, design = played.settings, played.design
    games = words.counted(settings.games, "game")
    subject = f"{who_plays(design)}; {games}, and the same again for each option, seed {settings.seed}"
    offered = [option.offered for option in played.options]
    context = about(settings, [design], offered, subject, code_warnings, {"choice": played.choice})
    terms = context.terms
    context = replace(context, notes=[*_method(played, terms), *context.notes])
    figures = [
        figure.labelled({"verdict": str(option.verdict) if figure is option.worth else None})
        for option in ranked(played.options)
        for figure in option.figures
    ]
    return ChoicesDocument(
        about=context.warning_of(*_warnings(played, terms)),
        finding="\n".join(_finding(played, terms)),
        lines=[*_required(played.options, terms), *(ways_told(played.ways, terms) if played.ways else ())],
        figures=figures,
    )


def _name(option: TestedOption, terms: Terms) -> str:
    return terms.offer_in_prose(option.offered)


def _names(options: Sequence[TestedOption], terms: Terms, last: str = "and") -> str:
    more = len(options) - _MOST_NAMED
    return words.listing(
        [*(_name(option, terms) for option in options[:_MOST_NAMED]), *[f"{more} more"] * (more > 0)], last
    )


def does(change: Figure, lowest_wins: bool = False) -> str:
    """What a change in a player's outcome comes to, to follow "a player"."""
    assert change.offer
    is_gain = change.known_value > 0
    size = change if is_gain else change.scaled(-1)
    amount = numbers.told(size, max(numbers.decimals_for(size), int(size.known_value < 0.1)), unit=False)
    if change.offer.unit is Unit.WINS:
        return f"wins {amount} {'more' if is_gain else 'fewer'} games in 100"
    if change.offer.unit is Unit.POINTS:
        return f"scores {amount} points {'more' if is_gain != lowest_wins else 'less'}"
    return f"needs {amount} {'fewer' if is_gain else 'more'} turns"


def _taken(option: TestedOption) -> str:
    if not option.offered.value:
        return "it was never on offer"
    taken = f"{numbers.told(option.picked)} take it" if option.picked.value else "none takes it"
    return f"{numbers.told(option.offered)} of players are offered it, and {taken}"


def flaw_told(option: TestedOption, played: Choices, terms: Terms) -> str:
    head, lowest_wins = f"{_name(option, terms)} {FLAW_WORDS[option.verdict][0]}", played.design.game.lowest_score_wins
    if option.verdict is OptionVerdict.UNUSED:
        return f"{head}: {_taken(option)}."
    if option.verdict is OptionVerdict.DOMINANT or worth_of(option).highest < 0:
        return f"{head}: a player who may never take it {does(worth_of(option).scaled(-1), lowest_wins)}."
    assert option.forced
    must = f"a player who must take it at the first chance {does(option.forced, lowest_wins)}"
    return f"{head}: {must}. Left to themselves, {_taken(option)}."


def worst_told(played: Choices, terms: Terms) -> str:
    """The worst of each kind."""
    flawed = [option for option in ranked(played.options) if option.verdict in FLAWS]
    worst = {option.verdict: option for option in reversed(flawed)}
    more = len(flawed) - len(worst)
    told = [flaw_told(worst[flaw], played, terms) for flaw in FLAWS if flaw in worst]
    rest = f"{more} more {'are' if more > 1 else 'is'} named under “The cards”." if more else ""
    return words.joined("Yes.", *told, rest) if told else words.joined(*_finding(played, terms))


def _finding(played: Choices, terms: Terms) -> list[str]:
    options, told = ranked(played.options), []
    if not options:
        return ["No choice was put in these games."]
    for flaw, (one, several) in FLAW_WORDS.items():
        flawed = [option for option in options if option.verdict is flaw]
        rest = flawed[_MOST_TOLD:]
        also = f"{_names(rest, terms)} {several if rest[1:] else one} too." if rest else ""
        told.append(words.joined(*(flaw_told(option, played, terms) for option in flawed[:_MOST_TOLD]), also))
    unclear = [option for option in options if option.verdict is OptionVerdict.UNCLEAR]
    useful = [option for option in options if option.verdict is OptionVerdict.USEFUL]
    doubt = f"About {_names(unclear, terms)} we cannot tell; more games may settle it." if unclear else ""
    if any(told):
        fine = f"{words.counted(len(useful), 'other option')} {'are' if useful[1:] else 'is'} fine." if useful else ""
        return [*filter(None, [*told, words.joined(fine, doubt)])]
    none = f"No option is {'shown to be ' if unclear else ''}dominant, a trap or unused."
    best = max(useful, key=lambda option: worth_of(option).known_value, default=None)
    if not (best and worth_of(best).lowest > 0) or unclear:
        return [words.joined(none, doubt)]
    without = does(worth_of(best).scaled(-1), played.design.game.lowest_score_wins)
    return [f"{none} Without {_name(best, terms)}, which is worth most, a player {without}."]


def _required(options: Sequence[TestedOption], terms: Terms) -> list[str]:
    required = [option for option in options if option.verdict is OptionVerdict.REQUIRED]
    return [f"Required, since nobody can do without: {_names(required, terms)}."] if required else []


def ways_told(ways: Ways, terms: Terms) -> list[str]:
    told = []
    if way := ways.strongest:
        leader, *partners = way.options
        names = _name(leader, terms) + (
            f" and what winners take with it ({_names(partners, terms)})" if partners else ""
        )
        verdict = {
            True: "One way to win crowds out the others.",
            False: "We found no way to win that crowds out the others.",
            None: "We cannot tell whether one way to win crowds out the others.",
        }[ways.crowds_out]
        without = (
            f"a player who must do without {does(way.worth.scaled(-1))}, of the usual {numbers.fixed(100 * ways.usual)}"
        )
        told.append(f"{verdict} The strongest is {names}: {without}.")
    for pair in ways.pairs[:_MOST_PAIRS]:
        first, second = _name(pair.first, terms), _name(pair.second, terms)
        told.append(
            f"Winners take {first} with {second}: {numbers.told(pair.with_first)} of those who took the first "
            f"took the second too, against {numbers.told(pair.without_first)} of other winners."
        )
    return told if ways.pairs else [*told, "No two options clearly go together among the winners."]


def _method(played: Choices, terms: Terms) -> list[str]:
    unit, count = played.results.unit, len(played.options)
    told = [
        f"“Worth” is the {_IN_UNITS[unit]} that one player loses who may never take an option, and “forced” what they "
        "gain who must take it at the first chance: in each seat in turn, on the same dice.",
        f"Their intervals hold for all {count} options at once." if count > 1 else "",
    ]
    if played.planned:
        names = _names(played.planned, terms, "or")
        told.append(f"Without {names}, the bot plans its game otherwise; for the rest it takes its next best option.")
    elif played.design.has_learner:
        told.append("Under a ban the bot takes its next best option: we found no better plan for it.")
    else:
        told.append("All this depends on how the bots play; --strategy learned shows it for good play.")
    return [words.joined(*told)]


def _warnings(played: Choices, terms: Terms) -> list[str]:
    totals, told = played.results.totals, []
    lost = {Unit.WINS: "not won", Unit.POINTS: "the worst score", Unit.TURNS: "as long as they went on"}
    counts = f"Those count as {lost[played.results.unit]}."
    if unfinished := totals.games - totals.finished:
        told.append(f"{unfinished:,} of {words.counted(totals.games, 'game')} did not finish. {counts}")
    if stalling := [
        option for option in played.options if option.stalls and option.verdict is not OptionVerdict.REQUIRED
    ]:
        told.append(f"Without {_names(stalling, terms, 'or')}, some games stall. {counts}")
    if rates := of_metric((figure for option in played.options for figure in option.more), INSISTED_RATE):
        most = max(rates, key=by_value)
        others = f", and less often for {words.counted(len(rates) - 1, 'other option')}" if rates[1:] else ""
        told.append(
            "Where a strategy insisted on a forbidden option, a random legal one was used: "
            f"for {terms.offer_in_prose(most)} in {numbers.told(most)} of games{others}."
        )
    if played.unasked and played.options:
        told.append(f"Never asked in these games: {words.listing(f'“{spaced(name)}”' for name in played.unasked)}.")
    return told


def options_table(lines: Sequence[OptionLine], terms: Terms) -> Cells:
    return side_by_side(
        ["", "verdict", terms.heading(WORTH), "gain if forced", "offered to", "taken by", "first taken in round"],
        [line.name for line in lines],
        [str(line.verdict) for line in lines],
        numbers.column([line.worth for line in lines], 1, signed=True),
        numbers.column([line.forced for line in lines], 1, signed=True),
        numbers.column([line.offered for line in lines], 0),
        numbers.column([line.picked for line in lines], 0),
        [numbers.told(line.round, 0) for line in lines],
    )
