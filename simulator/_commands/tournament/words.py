"""Whether choices matter, and whether one strategy dominates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from simulator._analysis.standings import ChoicesMatter, HeadToHead, Ranking, Standings
from simulator._commands.tournament.figures import Tournament
from simulator._metrics.figures import Figure, by_value, known, label_values, of_metric, with_labels
from simulator._metrics.scores import SCORE_MEAN
from simulator._metrics.wins import NO_WINNER_RATE, SHARED_WIN_RATE, WIN_RATE
from simulator._present import numbers, words
from simulator._present.brief import MOST_ROWS, by_design, main_metrics
from simulator._present.document import Document
from simulator._present.sentences.about import about, subject_of_many_samples, unfinished_warnings
from simulator._present.sentences.bots import scores_beside_par
from simulator._present.stored import Json, Stored, if_any
from simulator._present.tables import Cells, side_by_side
from simulator._present.terms import Terms

_CHOICES = {
    ChoicesMatter.HARDLY: "Choices hardly matter",
    ChoicesMatter.UNCLEAR: "We cannot tell whether choices matter",
    ChoicesMatter.A_LITTLE: "Choices matter a little",
    ChoicesMatter.CLEARLY: "Choices matter",
    ChoicesMatter.OVER_RANDOM_PLAY: "Choices matter",
    ChoicesMatter.A_LOT: "Choices matter a lot",
}
_TIES = {NO_WINNER_RATE: "there is no winner in", SHARED_WIN_RATE: "a tie, with a shared win, ends"}


@dataclass(frozen=True, kw_only=True)
class TournamentDocument(Document):
    """Its figures are labelled with `strategy` and `opponent`."""

    command = "tournament"
    suggests_learning = True

    lowest_score_wins: bool = False  # Set only where strategies meet for their scores.

    @property
    def metric(self) -> str:
        """What strategies that meet are ranked by."""
        return SCORE_MEAN if of_metric(self.figures, SCORE_MEAN) else WIN_RATE

    def plot_data(self) -> Json:
        return if_any(lowest_score_wins=self.lowest_score_wins)

    @classmethod
    def fields_in(cls, stored: Stored) -> Json:
        return super().fields_in(stored) | {"lowest_score_wins": stored.plot_data.get("lowest_score_wins", False)}

    def brief_table(self) -> Cells:
        figures, terms = self.figures, self.about.terms
        names, opponents = (label_values(figures, label) for label in ("strategy", "opponent"))
        if opponents == [None]:
            rows = [([terms.bot(name)], with_labels(figures, {"strategy": name})) for name in names]
            cells = by_design(["bot"], rows, main_metrics(figures, terms), terms)
        else:
            verb, sign = "scores" if self.metric == SCORE_MEAN else "wins", -1 if self.lowest_score_wins else 1
            rates = known(of_metric(figures, self.metric))
            totals = {name: sum(map(by_value, with_labels(rates, {"strategy": name}))) for name in names}
            rates = [rate for rate in rates if rate.labels["opponent"] != rate.labels["strategy"]]
            against = {name: with_labels(rates, {"strategy": name}) for name in names}
            worst = {name: min(map(by_value, against[name]), default=0) for name in names}
            merits = totals if self.metric == SCORE_MEAN else worst  # A rival may hold everyone's score down.
            names = sorted(names, key=lambda name: -sign * merits[name])[:MOST_ROWS]
            ends = [
                numbers.column([end(against[name], key=by_value, default=None) for name in names], 1)
                for end in ((max, min) if self.lowest_score_wins else (min, max))
            ]
            cells = side_by_side(
                ["bot", f"{verb} against its hardest rival", "against its easiest"], [*map(terms.bot, names)], *ends
            )
            if len(names) <= 2:
                cells = [["bot", f"{verb} against the other"], *(row[:2] for row in cells[1:])]
        plays = ["how it plays", *(terms.bots.get(str(name), "") for name in names)]
        return [[*row, style] for row, style in zip(cells, plays, strict=True)] if any(plays[1:]) else cells


def tell_tournament(tournament: Tournament, code_warnings: Sequence[str]) -> TournamentDocument:
    settings, design, figures = tournament.settings, tournament.designs[0], tournament.figures
    entrants = [design.plan.catalogue.reference_to(strategy) for strategy in tournament.entrants.values()]
    subject, keywords = tournament_subject(tournament), {"strategy": entrants}
    context = about(settings, tournament.designs, figures, subject, code_warnings, keywords, note_bots=False)
    warnings = [f"Left out: {reason}" for reason in tournament.left_out]
    warnings += unfinished_warnings(figures, design.max_turns, " in the worst pairing")
    is_for_score = design.plan.has_opponents and design.game.plays_for == "score"
    if is_for_score:
        context = context.noting("One strategy beats another if it scores better than that one, at the tables of both.")
    if "team" in context.terms.parties:
        context = context.noting("Here a team's win is split among its members.")
    finding = _finding(tournament, context.terms)
    return TournamentDocument(
        about=context.warning_of(*warnings),
        finding=finding,
        figures=figures,
        lowest_score_wins=is_for_score and design.game.lowest_score_wins,
    )


def tournament_subject(tournament: Tournament, rules: str = "") -> str:
    return subject_of_many_samples(tournament.settings, tournament.designs[0], ["strategy"], "pairing", rules)


def _finding(tournament: Tournament, terms: Terms) -> str:
    verdict = tournament.verdict
    if verdict is None:
        return "With so few finished games we cannot tell which strategy is best. Play more games."
    if isinstance(verdict, Ranking):
        return _ranking(verdict, terms)
    if len(tournament.entrants) == 1:
        outcome = verdict.meetings[verdict.best].outcome
        does = f"{'scores' if outcome.metric == SCORE_MEAN else 'wins'} {numbers.told(outcome)}"
        return f"Against itself {terms.defined_bot(verdict.best)} {does}. Name more strategies to compare them."
    ties = [_ties(tournament, metric, what) for metric, what in _TIES.items()]
    return words.joined(_dominance(verdict, terms), _choices(verdict, "it", terms), *ties)


def _dominance(standings: Standings, terms: Terms) -> str:
    best = terms.defined_bot(standings.best)
    if standings.loses_to or standings.level_with:
        buts = [
            f"{verb} {words.listing(map(terms.defined_bot, rivals), 'or')}"
            for verb, rivals in (("loses to", standings.loses_to), ("is not clearly ahead of", standings.level_with))
            if rivals
        ]
        return f"No strategy dominates: {best} does best overall, but {', and '.join(buts)}."
    closest = standings.closest
    told = f"The strategy {best} dominates: it beats every other"
    if standings.is_narrow:
        told = f"The strategy {best} is best, but only just: it beats every other"
    opponent = closest.outcome.labels["opponent"]
    if opponent == "random":
        return f"{told}."
    return f"{told}. Against its closest rival, {terms.defined_bot(opponent)}, it {_beside_par(closest)}."


def _beside_par(meeting: HeadToHead) -> str:
    decimals = numbers.decimals_apart(meeting.outcome, replace(meeting.outcome, value=meeting.par))
    if meeting.outcome.metric == SCORE_MEAN:
        return scores_beside_par(meeting.outcome, meeting.par, min(decimals, 2))
    decimals = min(decimals, 1)
    share = numbers.percent(meeting.par, decimals)
    return f"wins {numbers.told(meeting.outcome, decimals)} of the games, where luck alone would give {share}"


def choices_in_brief(tournament: Tournament, terms: Terms) -> str:
    if isinstance(tournament.verdict, Standings) and len(tournament.entrants) > 1:
        return _choices(tournament.verdict, "a good bot", terms)
    return _finding(tournament, terms)


def _choices(standings: Standings, best: str, terms: Terms) -> str:
    matter = standings.choices_matter
    if matter is None:
        return "Enter the strategy “random” too, to see how much choices matter."
    if matter is ChoicesMatter.NONE_BEATS_RANDOM:
        return "We cannot tell how much choices matter: none of these bots clearly beats choosing at random."
    if standings.best == "random":
        return f"{_CHOICES[matter]}: every bot does about as well as choosing at random."
    does = _beside_par(standings.meetings["random"])
    told = f"{_CHOICES[matter]}: against players who choose at random, {best} {does}."
    if matter is ChoicesMatter.OVER_RANDOM_PLAY:
        return f"{told} They may simply throw the game away, so that does not show how much skill counts."
    if matter is ChoicesMatter.A_LOT and (meeting := standings.clearest_win):
        does = f"{'scores' if meeting.outcome.metric == SCORE_MEAN else 'wins'} {numbers.told(meeting.outcome)}"
        return f"{told} Against “{terms.bot(meeting.outcome.labels['opponent'])}”, which also beats them, it {does}."
    return told


def _ties(tournament: Tournament, metric: str, what: str) -> str:
    least, most = tournament.tie_range(metric) or (None, None)
    if not most:
        return ""
    if least:
        low, high = numbers.told(least), numbers.told(most)
        return f"{words.sentence(what)} {low if low == high else f'{low} to {high}'} of the games."
    return f"Depending on who plays, {what} up to {numbers.told(most)} of the games."


def _ranking(ranking: Ranking, terms: Terms) -> str:
    best, others = ranking.best, ranking.others

    def bot(figure: Figure) -> str:
        return terms.defined_bot(figure.labels["strategy"])

    worst = next((other for other in others if other.labels["strategy"] == "random"), others[-1] if others else best)
    decimals = min(numbers.decimals_apart(best, worst), 2)
    told = f"The {terms.metric(best.metric)} is {numbers.told(best, decimals)} with {bot(best)}"
    if not others:
        return f"{told}."
    clearly = "the best strategy" if ranking.is_clear else f"which is not clearly better than {bot(others[0])}"
    return f"{told}, {clearly}. With {bot(worst)} it is {numbers.told(worst, decimals)}."
