"""Which options are dominant, traps or unused."""

from collections.abc import Sequence
from dataclasses import replace

from simulator._commands.choices.document import ChoicesDocument
from simulator._commands.choices.figures import Choices
from simulator._commands.choices.findings import Findings
from simulator._commands.choices.verdicts import OptionVerdict
from simulator._metrics.figures import Unit, by_value, of_metric
from simulator._metrics.options import INSISTED_RATE
from simulator._present import numbers, words
from simulator._present.sentences.about import about, command_for, who_plays
from simulator._present.sentences.bots import judge_told
from simulator._present.terms import Terms, spaced

_IN_UNITS = {Unit.WINS: "wins", Unit.POINTS: "score", Unit.TURNS: "speed"}


def tell_choices(played: Choices, code_warnings: Sequence[str]) -> ChoicesDocument:
    settings, design = played.settings, played.design
    offered = [option.offered for option in played.options if option.verdict is not OptionVerdict.DETAIL]
    context = about(settings, [design], offered, _subject(played), code_warnings, {"choice": played.choice})
    terms, costs = context.terms, dict[str, dict[str, float]]()
    findings = Findings(played, terms)
    for option in played.options:
        if option.cost is not None:
            costs.setdefault(option.entry.choice, {})[option.entry.name] = option.cost
    figures = [
        figure.labelled({"verdict": str(option.verdict) if figure is option.worth else None})
        for option in played.options
        for figure in option.figures
    ]
    context = replace(context, notes=[_method(played, findings), *context.notes])
    judge = [judge_told(played.judge, terms)] if played.judge else []
    return ChoicesDocument(
        about=context.warning_of(*filter(None, [findings.misplay(), *_warnings(played, findings, terms)])),
        finding="\n".join(findings.paragraphs()),
        lines=[*judge, *_what_to_type(played), *findings.further()],
        figures=[*figures, *(pair.gain.labelled({"verdict": None}) for pair in played.combinations.found)],
        costs=costs,
    )


def _subject(played: Choices) -> str:
    first = played.settings.games
    most = max((figure.games or 0 for each in played.options for figure in each.figures), default=0)
    more = f", and up to {most:,} for those in doubt" if most > first else ""
    games = f"{words.counted(first, 'game')} for each option{more}"
    return f"{who_plays(played.design)}; {games}, seed {played.settings.seed}"


def replay_command(played: Choices) -> str:
    """For its endless turn."""
    assert played.endless
    seed = ["--seed", str(played.settings.seed)] if played.settings.seed else []
    return command_for("replay", played.endless.design, "--number", str(played.endless.number), *seed)


def _what_to_type(played: Choices) -> list[str]:
    told = [f"To watch that turn: {replay_command(played)}"] if played.endless else []
    if essential := played.essential:
        choice = essential[0].entry.choice
        names = ", ".join(f'"{option.entry.name}"' for option in essential if option.entry.choice == choice)
        told.append(
            f"What is meant to be needed, or to be bad, is no finding once marked: {choice} = Choice(basic=[{names}])."
        )
    return told


def _method(played: Choices, findings: Findings) -> str:
    count, has_details = len(played.options), bool(played.having(OptionVerdict.DETAIL))
    told = [
        f"“Worth” is the {_IN_UNITS[played.results.unit]} that one player loses who may never take an option, and "
        "“forced” what they gain who must take it at the first chance: in each seat in turn, on the same dice.",
        "Each card is told by the choice that acquires it." if has_details else "",
        f"The intervals hold for all {count} options at once." if count > 1 else "",
    ]
    planned = [option for option in played.planned if option.verdict is not OptionVerdict.DETAIL]
    if planned:
        names = findings.names(planned, "or")
        told.append(f"Without {names}, the bot plans its game otherwise; for the rest it takes its next best option.")
    elif played.design.has_learner:
        told.append("Under a ban the bot takes its next best option: we found no better plan for it.")
    if played.design.has_learner and played.having(OptionVerdict.UNUSED, OptionVerdict.TRAP):
        told.append("It may miss what pays only as a plan over many turns.")
    if not played.design.has_learner:
        told.append("Players who play otherwise may find other figures.")
    return words.joined(*told)


def _warnings(played: Choices, findings: Findings, terms: Terms) -> list[str]:
    totals, told = played.results.totals, []
    lost = {Unit.WINS: "not won", Unit.POINTS: "the worst score", Unit.TURNS: "as long as they went on"}
    counts = f"Those count as {lost[played.results.unit]}."
    if unfinished := totals.games - totals.finished:
        told.append(f"{unfinished:,} of {words.counted(totals.games, 'game')} did not finish. {counts}")
    if stalling := [each for each in played.options if each.stalls and each.verdict is not OptionVerdict.REQUIRED]:
        told.append(f"Without {findings.names(stalling, 'or')}, some games stall. {counts}")
    if rates := of_metric((figure for option in played.options for figure in option.more), INSISTED_RATE):
        most = max(rates, key=by_value)
        others = f", and less often for {words.counted(len(rates) - 1, 'other option')}" if rates[1:] else ""
        told.append(
            "Where a strategy insisted on a forbidden option, the legal one was used that does best when forced: "
            f"for {terms.offer_in_prose(most)} in {numbers.told(most)} of games{others}."
        )
    if played.unasked and played.options:
        names = words.listing((f"“{spaced(name)}”" for name in played.unasked), "or")
        told.append(f"No player in these games came to the choice {names}.")
    if unmatched := played.experimenter.listing.unmatched:
        told.append(
            f"Marked as basic, but no such option was offered: {words.listing(f'“{name}”' for name in unmatched)}."
        )
    return told
