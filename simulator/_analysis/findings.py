"""What the figures of one design, or of a change, say in plain words. Every sentence follows from the intervals."""

from simulator import _words as words
from simulator._analysis.paired import NOISE, NOTICEABLE_RATE, REAL, SMALL, UNCLEAR
from simulator._document import FEW_GAMES, Row, by_times_met, figure, where
from simulator._model.design import Design

CLEAR_GAP, LARGE_GAP = 0.05, 0.10
HEADLINES = ("turns_mean", "win_rate", "team_win_rate", "score_mean", "seat_gap", "unfinished_rate")


def _too_few(games: int) -> str:
    return f"With only {words.counted(games, 'finished game')} we cannot tell"


def seat_verdict(rows: list[Row], design: Design) -> str:
    """A few words on fairness, fit for a title."""
    gap, rates = figure(rows, "seat_gap"), where(rows, metric="win_rate")
    if not gap:
        return "no game finished"
    if gap["games"] < FEW_GAMES or (gap["low"] == 0 and gap["high"] >= NOTICEABLE_RATE):
        return "we cannot tell whether it is fair"
    if gap["high"] < NOTICEABLE_RATE:
        return "the seats are fair" if gap["low"] == 0 else "the seats differ too little to notice"
    least, most = (
        "large" if end >= LARGE_GAP else "clear" if end >= CLEAR_GAP else "slight" for end in (gap["low"], gap["high"])
    )
    size = f"a {least}" if least == most else f"a {least} to {most}"
    best, second = sorted(rates, key=lambda row: -row["value"])[:2]
    if best["value"] - second["value"] < (words.margin(best) or 0) + (words.margin(second) or 0):
        return f"some seats have {size} advantage"
    if len({repr(strategy) for strategy in design.line_up}) > 1 or len(set(design.mistakes)) > 1:
        return f"seat {best['seat']}, playing {design.line_up[best['seat'] - 1]}, has {size} advantage"
    place = {1: "going first", design.players: "going last"}.get(best["seat"], f"seat {best['seat']}")
    return f"{place} is {size} advantage"


def fairness(rows: list[Row], design: Design) -> str:
    rates = [row for row in rows if row["metric"] in ("win_rate", "team_win_rate")]
    games, alone = rates[0]["games"], len(rates) == 1
    if not games:
        return "No game finished, so we cannot tell who wins or how long it lasts."
    if games < FEW_GAMES:
        return f"{_too_few(games)} {'how it goes' if alone else 'whether it is fair'}. Play more games."
    if alone:
        score = figure(rows, "score_mean", 1)
        scored = f"The mean score is {words.with_margin(score, 2)}." if score and design.players == 1 else ""
        winner = "team" if design.game.cooperative else "player"
        won = f"The {winner} wins {words.with_margin(rates[0], 1)} of the games."
        return scored if rates[0]["value"] == 1 and not design.game.cooperative else f"{won} {scored}".strip()
    best, *_, worst = sorted(rates, key=lambda row: -row["value"])
    return (
        f"Seat {best['seat']} wins {words.with_margin(best, 1)} "
        f"and seat {worst['seat']} {words.with_margin(worst, 1)}: {seat_verdict(rows, design)}."
    )


def length(rows: list[Row], design: Design) -> str:
    turns, minutes, long = (figure(rows, metric) for metric in ("turns_mean", "minutes_mean", "turns_p95"))
    if not (turns and minutes and long):
        return ""
    if turns["games"] < FEW_GAMES:
        return f"So far games last {words.with_margin(turns, 1)} turns."
    return (
        f"A game lasts {words.with_margin(turns, 1)} turns, about {about_minutes(minutes['value'])}; "
        f"19 in 20 are over by turn {words.with_margin(long)}."
    )


def about_minutes(minutes: float) -> str:
    return f"{minutes:.1f} minutes" if minutes < 3 else f"{minutes:,.0f} minutes"


def drama(rows: list[Row]) -> str:
    changes, comebacks = figure(rows, "lead_changes"), figure(rows, "comeback_rate")
    if not changes or changes["games"] < FEW_GAMES:
        return ""
    told = f"The lead changes {words.with_margin(changes, 2)} times a game"
    if not comebacks:
        return f"{told}."
    return f"{told}, and {words.with_margin(comebacks, 1)} of games are won by someone who was behind at half-way."


def peaks(rows: list[Row], design: Design) -> str:
    highs = [(figure(rows, f"{name}_peak_p99"), peak.doc) for name, peak in design.game.peaks.items()]
    told = [f"{words.with_margin(row)} {doc}" for row, doc in highs if row and row["games"] >= FEW_GAMES]
    return f"99 games in 100 never have more than {words.listing(told)}." if told else ""


def of_run(rows: list[Row], design: Design) -> str:
    return " ".join(filter(None, [fairness(rows, design), length(rows, design), drama(rows), peaks(rows, design)]))


def strongest(rows: list[Row]) -> list[Row]:
    """For each headline metric, the row that moved most."""
    groups = [[row for row in where(rows, metric=metric) if row["value"] is not None] for metric in HEADLINES]
    return [max(group, key=lambda row: abs(row["value"])) for group in groups if group]


def overall_effect(rows: list[Row]) -> str:
    effects = {row["effect"] for row in rows if row["metric"] in HEADLINES}
    return next(effect for effect in (REAL, UNCLEAR, SMALL, NOISE) if effect in effects)


def _like_the_others(row: Row, rows: list[Row]) -> str:
    """So that a change to everyone's score is not read as one seat's."""
    others = [other for other in where(rows, metric=row["metric"]) if other is not row]
    alike = others and all(other["effect"] == REAL and other["value"] * row["value"] > 0 for other in others)
    return ", and the other seats' likewise" if alike else ""


def of_change(rows: list[Row]) -> str:
    """The verdict and its evidence, to follow "With ..., "."""
    verdict, headlines = overall_effect(rows), strongest(rows)
    games = min(row["games"] for row in rows if row["metric"] in HEADLINES)
    real = [words.moved(row) + _like_the_others(row, rows) for row in headlines if row["effect"] == REAL]
    small = [words.moved(row) for row in headlines if row["effect"] == SMALL]
    if verdict == REAL:
        rest = f" Too small to notice: {small[0]}." if small else ""
        return f"{words.listing(real)}: a real effect.{rest}"
    if verdict == UNCLEAR:
        return f"we cannot tell an effect from noise in {words.counted(games, 'finished game')}. Play more games."
    if verdict == SMALL:
        return f"{words.listing(small[:2])}: not noise, but too small to notice at the table."
    if all(row["low"] == row["high"] == 0 for row in headlines):
        return "nothing changes: it is the same design."
    return "length and win rates show no effect beyond noise, and any that remains is too small to notice."


def players_view(rows: list[Row], event: str, doc: str) -> str:
    """`rows` are one design's, with detail."""
    groups = by_times_met(rows, event).items()
    told = [f"{words.with_margin(row, 1)} after {times}" for times, row in groups if row["games"] >= FEW_GAMES]
    return f"A player wins {words.listing(told)} {doc}." if len(told) > 1 else ""
