"""Whether choices matter, and whether one strategy dominates."""

from collections.abc import Sequence

from simulator._analysis.standings import ChoicesMatter, Ranking, Standings
from simulator._analysis.tournament import Tournament
from simulator._present import words
from simulator._present.documents import TournamentDocument
from simulator._present.sentences.about import about, subject_of_many_samples, unfinished_warnings

_CHOICES = {
    ChoicesMatter.HARDLY: "Choices hardly matter",
    ChoicesMatter.UNCLEAR: "We cannot tell whether choices matter",
    ChoicesMatter.A_LITTLE: "Choices matter a little",
    ChoicesMatter.CLEARLY: "Choices matter",
    ChoicesMatter.A_LOT: "Choices matter a lot",
}


def tell_tournament(tournament: Tournament, code_warnings: Sequence[str]) -> TournamentDocument:
    settings, design, figures = tournament.settings, tournament.designs[0], tournament.figures
    context = about(
        settings,
        tournament.designs,
        figures,
        subject=subject_of_many_samples(settings, design, ["strategy"], each="pairing"),
        code_warnings=code_warnings,
        own={"strategy": [design.plan.catalogue.reference_to(strategy) for strategy in tournament.entrants.values()]},
    )
    warnings = [f"Left out: {reason}" for reason in tournament.left_out]
    warnings += unfinished_warnings(figures, design.max_turns, " in the worst pairing")
    return TournamentDocument(about=context.warning_of(*warnings), finding=_finding(tournament), figures=figures)


def _finding(tournament: Tournament) -> str:
    verdict = tournament.verdict
    if verdict is None:
        return "With so few finished games we cannot tell which strategy is best. Play more games."
    if isinstance(verdict, Ranking):
        return _ranking(verdict)
    if len(tournament.entrants) == 1:
        wins = words.with_margin(verdict.win_rates[verdict.best], 1)
        return f"Against itself {verdict.best} wins {wins}. Name more strategies to compare them."
    return f"{_dominance(verdict)} {_choices(verdict)}"


def _dominance(standings: Standings) -> str:
    best = standings.best
    if standings.unbeaten:
        rivals = words.listing(standings.unbeaten, "or")
        return f"No strategy dominates: {best} does best overall, but does not clearly beat {rivals}."
    narrowly = ", though narrowly" if standings.is_narrow else ""
    told = f"The strategy {best} dominates{narrowly}: it beats every other"
    opponent = standings.closest.labels["opponent"]
    if opponent == "random":
        return f"{told}."
    return f"{told}, and wins {words.with_margin(standings.closest, 1)} even against {opponent}."


def _choices(standings: Standings) -> str:
    fair, matter = standings.fair_share, standings.choices_matter
    if matter is None:
        return f"The fair share is {fair:.0%}. Enter `random` too, to see how much choices matter."
    wins = words.with_margin(standings.win_rates["random"], 1)
    return f"{_CHOICES[matter]}: against random players it wins {wins}, where the fair share is {fair:.0%}."


def _ranking(ranking: Ranking) -> str:
    best, others = ranking.best, ranking.others
    told = f"The {words.metric_name(best.metric)} is {words.with_margin(best, 1)} with {best.labels['strategy']}"
    if not others:
        return f"{told}."
    clearly = "the best strategy" if ranking.is_clear else f"no clearly better than {others[0].labels['strategy']}"
    worst = next((other for other in others if other.labels["strategy"] == "random"), others[-1])
    return f"{told}, {clearly}. With {worst.labels['strategy']} it is {words.with_margin(worst, 1)}."
