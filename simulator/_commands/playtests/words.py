"""Whether real games look like the simulated ones, and what so few of them can show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from simulator._commands.playtests.figures import SECONDS_PER_TURN, Kind, Playtests
from simulator._commands.playtests.fit import Sign
from simulator._commands.playtests.observations import AMOUNTS, FIRST_WINS, WON, Seen
from simulator._metrics import intervals
from simulator._metrics.figures import Figure, group_by, label_values
from simulator._metrics.length import ROUNDS_MEAN, TURNS_MEAN
from simulator._metrics.ratios import Ratio
from simulator._model.learned import CASUAL, EXPERT, NOVICE, Learned
from simulator._present import numbers, words
from simulator._present.document import Document
from simulator._present.sentences.about import about, who_plays
from simulator._present.stored import Json, Stored
from simulator._present.tables import Cells
from simulator._present.terms import Terms

LOG = "your log"
_LEVELS = {NOVICE: "novices", CASUAL: "casual players", EXPERT: "experts"}
_POWER, _WANTED = 0.84, 0.1  # To notice 4 times in 5; and a difference in a share that a designer would care about.
_MOST_ALARMS, _MOST_ROWS = 3, 12


@dataclass(frozen=True, kw_only=True)
class PlaytestsDocument(Document):
    """Its figures are labelled with `players_like`: the log, or a kind of player."""

    command = "playtests"

    ranges: list[list[float]]  # For each figure of a kind: where the means of 19 in 20 logs like this one lie.

    @property
    def kinds(self) -> list[str]:
        return [str(name) for name in label_values(self.figures, "players_like") if name != LOG]

    @property
    def compared(self) -> list[tuple[Figure, list[tuple[Figure, list[float]]]]]:
        """Each of the log's figures, with each kind's and its range."""
        simulated = zip((each for each in self.figures if each.labels["players_like"] != LOG), self.ranges, strict=True)
        by_key = group_by(simulated, lambda pair: pair[0].key)
        return [
            (each, by_key[each.key])
            for each in self.figures
            if each.labels["players_like"] == LOG and each.key in by_key
        ]

    def brief_table(self) -> Cells:
        rows = []
        for logged, simulated in self.compared[:_MOST_ROWS]:
            if not logged.value and not any(high for _, (_, high) in simulated):
                continue
            spans = (" to ".join(dict.fromkeys(_amount(logged, end) for end in ends)) for _, ends in simulated)
            rows.append(
                [
                    self.about.terms.heading_of(logged),
                    f"{logged.games:,}",
                    _amount(logged, logged.known_value),
                    *spans,
                ]
            )
        return [["", "games", LOG, *self.kinds], *rows] if rows else []

    def plot_data(self) -> Json:
        return {"ranges": self.ranges}

    @classmethod
    def fields_in(cls, stored: Stored) -> Json:
        return super().fields_in(stored) | {"ranges": stored.plot_data["ranges"]}


def _amount(like: Figure, value: float) -> str:
    return numbers.percent(value) if like.is_rate else numbers.fixed(value, 0 if abs(like.known_value) >= 15 else 1)


def tell_playtests(found: Playtests, file: str | None, code_warnings: Sequence[str]) -> PlaytestsDocument:
    settings, games = found.settings, found.log.games
    designs = [each.design for kind in (found.best, *found.kinds) for each in kind.by_players.values()]
    counts = sorted({game.players for game in games})
    subject = f"{words.counted(len(games), 'logged game')}, {who_plays(designs[0], ['strategy'], counts)}"
    subject += f"; {words.counted(settings.games, 'simulated game')} for each kind of player, seed {settings.seed}"
    logged, pace = {seen: _logged(seen, values) for seen, values in found.logged.items()}, found.pace
    figures, ranges = (
        [each.labelled({"players_like": LOG}) for each in [*([pace] if pace else []), *logged.values()]],
        [],
    )
    for kind in found.kinds:
        for seen in logged:
            expected = kind.fit.expected[seen]
            half = intervals.Z * expected.deviation * math.sqrt(len(found.logged[seen]) / expected.games)
            figure = Figure(
                seen.metric,
                None,
                expected.mean,
                expected.mean - half,
                expected.mean + half,
                expected.games,
                who=seen.who,
            )
            figures.append(figure.labelled({"players_like": _name(kind, found)}))
            ranges.append([expected.low, expected.high])
    catalogue = settings.plan.catalogue
    keywords = {
        "log": file,
        "players": settings.plan.players,
        "strategy": [catalogue.reference_to(kind.strategy) for kind in found.kinds],
    }
    context = about(
        settings,
        designs,
        [],
        subject,
        code_warnings,
        keywords,
        note_bots=not all(isinstance(kind.strategy, Learned) for kind in found.kinds),
    )
    left_out = [f"“{context.terms.bot(each)}” is left out: too few of its games end." for each in found.left_out]
    paragraphs = [
        words.joined(_verdict(found, logged, context.terms), _level(found)),
        _pace(found),
        _limits(found, context.terms),
    ]
    return PlaytestsDocument(
        about=context.noting(*found.log.notes, *_assumptions(found)).warning_of(*left_out),
        finding="\n".join(filter(None, paragraphs)),
        figures=figures,
        ranges=ranges,
    )


def _logged(seen: Seen, values: Sequence[float]) -> Figure:
    if seen.metric not in AMOUNTS:
        return Figure(
            seen.metric, None, fmean(values), *intervals.rate(fmean(values), len(values)), len(values), who=seen.who
        )
    return Ratio.of(np.array(values)).figure(seen.metric, -math.inf, math.inf)


def _name(kind: Kind, found: Playtests) -> str:
    strategy, are_levels = (
        kind.strategy,
        {each.strategy._identity_ if isinstance(each.strategy, Learned) else None for each in found.kinds},
    )
    if not found.settings.plan.game._choices:
        return "simulated"
    return (
        _LEVELS[strategy.level]
        if isinstance(strategy, Learned) and len(are_levels) == 1
        else f"“{Terms().bot(strategy)}”"
    )


def _verdict(found: Playtests, logged: dict[Seen, Figure], terms: Terms) -> str:
    count = words.counted(len(found.log.games), "game")
    if not logged:
        return (
            f"The log of {count} has nothing to hold against the simulation. Note the turns or rounds, the scores or "
            "the winner's seat."
        )
    if not (alarms := found.alarms):
        if all(kind.fit.misses for kind in found.kinds):
            return (
                f"These {count} lie between the kinds of simulated player: none fits them in all respects, but no "
                "figure is beyond them all."
            )
        return f"{'These' if found.log.games[1:] else 'This'} {count} could have come from the simulation."
    means = [sign for sign in alarms if not sign.is_spread]
    told = [_alarm(found, sign, logged[sign.seen], terms) for sign in means or alarms if sign.seen in logged]
    cause = (
        "They would fit as rounds: a turn is one player's. If you counted rounds, call the column that."
        if found.are_turns_rounds
        else (
            "Check that the code has the rules as they were played. If it has, your players play otherwise than our "
            "bots."
        )
    )
    return f"These {count} do not look like the simulated ones: {'; '.join(told[:_MOST_ALARMS])}. {cause}"


def _alarm(found: Playtests, sign: Sign, logged: Figure, terms: Terms) -> str:
    if sign.is_spread:
        return (
            f"from game to game, the {terms.heading_of(logged)} vary {'more' if found.alarms[sign] > 0 else 'less'} "
            "than they should"
        )
    means = sorted(kind.fit.expected[sign.seen].mean for kind in found.kinds)
    usual = " to ".join(dict.fromkeys(_amount(logged, mean) for mean in (means[0], means[-1])))
    return (
        f"the {terms.figure(logged)} is {_amount(logged, logged.known_value)}, where the simulation has about {usual}"
    )


def _level(found: Playtests) -> str:
    if len(found.kinds) < 2 or not found.logged or found.alarms:
        return ""
    best, others = _name(found.best, found), [_name(kind, found) for kind in found.plausible if kind is not found.best]
    if len(others) + 1 == len(found.kinds):
        return (
            f"They cannot tell which kind of player fits: {words.listing(_name(kind, found) for kind in found.kinds)} "
            f"all do. They lean toward {best}."
        )
    return f"They are most like those of {best}" + (f", though {words.listing(others)} fit too." if others else ".")


def _pace(found: Playtests) -> str:
    pace, timed = found.pace, [game for game in found.log.games if game.minutes]
    if not pace:
        return "Note the minutes too, and the seconds a turn need no longer be a guess."
    guess, seconds = (
        found.settings.plan.game.seconds_per_turn,
        numbers.significant(pace.known_value, 2 if pace.known_value < 100 else 3),
    )
    span = (
        f"between {numbers.significant(pace.lowest, 3 if pace.lowest > 100 else 2)} and {pace.highest:.0f}"
        if pace.low is not None
        else ""
    )
    told = (
        f"A turn took about {float(seconds):g} seconds"
        + (f" ({span})" if span else ", going by one game")
        + f", where the game reckons with {guess:g}."
    )
    if not all(game.turns for game in timed):
        told += " That rests on the simulated number of turns, where the log has none."
    if found.alarms and (found.are_turns_rounds or not all(game.turns for game in timed)):
        return f"{told} So do not rely on it yet."
    return f"{told} For true minutes, write {SECONDS_PER_TURN} = {float(seconds):g} in the game."


def _limits(found: Playtests, terms: Terms) -> str:
    """What a test of so many games misses more than 1 time in 5."""
    fit, missed, needed = found.best.fit, [], ""
    reach = fit.critical + _POWER
    for seen in [each for each in (Seen(TURNS_MEAN), Seen(ROUNDS_MEAN)) if each in found.logged][:1]:
        expected = fit.expected[seen]
        if (size := reach * expected.deviation / expected.mean) > 0.01:
            missed.append(f"a length that is off by under {numbers.percent(size)}")
    for seen in [each for each in (Seen(FIRST_WINS), Seen(WON)) if each in found.logged][:1]:
        size, games = reach * fit.expected[seen].deviation, len(found.logged[seen])
        name = f"the {terms.metric(seen.metric)}"
        if size > 0.01:
            missed.append(
                f"any error in {name}" if size > 0.6 else f"an error of under {100 * size:.0f} in 100 in {name}"
            )
        if size > _WANTED:
            needed = (
                f" To see an error of {100 * _WANTED:.0f} in 100 there takes about "
                f"{numbers.roughly(math.ceil(games * (size / _WANTED) ** 2)):,} games."
            )
    if not missed or found.alarms:
        return ""
    return (
        f"{'So few games' if needed or len(found.log.games) < 100 else 'These games'} can easily miss "
        f"{words.listing(missed, 'or')}.{needed}"
    )


def _assumptions(found: Playtests) -> list[str]:
    games = found.log.games
    notes = {
        "Under each kind of player is where the averages of 19 in 20 such logs lie.": found.logged,
        "Seats and numbered players are taken to be in the order of play.": any(
            game.is_in_order and game.winners for game in games
        ),
        "The log does not say who began, so the seats are not judged.": found.settings.plan.has_opponents
        and all(game.first is None for game in games)
        and any(game.winner_count for game in games),
        "The pace includes whatever else the logged minutes do, such as setting up.": found.pace,
    }
    return [note for note, applies in notes.items() if applies]
