"""Which role beats which."""

from collections.abc import Sequence

from simulator._commands.matchups.figures import Matchups
from simulator._present import numbers, words
from simulator._present.brief import both_ends, with_more
from simulator._present.document import Document
from simulator._present.sentences.about import about, subject_of_one_sample, unfinished_warnings
from simulator._present.sentences.winners import roles_told
from simulator._present.tables import Cells
from simulator._present.terms import party, spaced

_MOST_ROLES = 8


class MatchupsDocument(Document):
    """Its figures are labelled with `opponent`."""

    command = "matchups"
    suggests_learning = True

    def brief_table(self) -> Cells:
        rates = {(rate.who, rate.labels["opponent"]): rate for rate in self.figures}
        roles = list(dict.fromkeys(role for role, _ in rates))
        if len(roles) > _MOST_ROLES:
            roles.sort(key=lambda role: -sum(rate.known_value for (one, _), rate in rates.items() if one == role))
            roles = both_ends(roles, _MOST_ROLES)
        cells = iter(numbers.column([rates.get((role, other)) for role in roles for other in roles]))
        rows = [[spaced(role), *(next(cells) for _ in roles)] for role in roles]
        left_out = len({role for role, _ in rates}) - len(roles)
        return with_more([["wins against", *map(spaced, roles)], *rows], left_out) if rows else []


def tell_matchups(played: Matchups, code_warnings: Sequence[str]) -> MatchupsDocument:
    summary, settings = played.summary, played.settings
    design = summary.design
    subject = subject_of_one_sample(settings, design, summary.games)
    context = about(settings, [design], played.figures, subject, code_warnings, {"games": summary.games})
    if design.game.plays_for == "score":
        context = context.noting("Roles are compared by their wins, though this game is played for the score.")
    finding = words.joined(roles_told(summary.figures, design), _pairs(played))
    return MatchupsDocument(
        about=context.warning_of(*unfinished_warnings(summary.figures, design.max_turns)),
        finding=finding or "No game finished, so we cannot tell which role beats which.",
        figures=played.figures,
    )


def _pairs(played: Matchups) -> str:
    meetings, beaten, players = played.meetings, played.victories, played.summary.design.players
    if not played.figures:
        return ""
    if not meetings:
        return "Too few games bring two roles together to tell which beats which. Play more games."
    if not beaten:
        if played.is_level:
            return "No role beats another by enough to notice."
        return "We cannot tell that any role beats another. Play more games."
    a, b = max(beaten, key=lambda pair: pair[0].known_value - pair[1].known_value)
    where = "" if players == 2 else " of the games that both are in"
    shares = f"{numbers.told(a)}{where} against {numbers.told(b)}"
    told = f"The most one-sided meeting is {party(a)} against {party(b)}: {shares}."
    wins: dict[str, list[str]] = {party(rate): [] for rate, _ in meetings}
    for a, b in beaten:
        wins[party(a)].append(party(b))
    return words.joined(told, _order(wins))


def _order(wins: dict[str, list[str]]) -> str:
    if len(wins) < 3:
        return ""
    told = [f"{name} beats every other role" for name, beaten in wins.items() if len(beaten) == len(wins) - 1]
    told += [
        f"{name} loses to every other"
        for name in wins
        if sum(name in beaten for beaten in wins.values()) == len(wins) - 1
    ]
    circles = ((a, b, c) for a in wins for b in wins[a] for c in wins[b] if a in wins[c])
    if circle := next(circles, None):
        told.append("there is a circle: {0} beats {1}, {1} beats {2}, and {2} beats {0}".format(*circle))
    return words.sentence(f"{'; '.join(told)}.") if told else ""
