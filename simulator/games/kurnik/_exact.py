"""Kurnik's exact values, and its best solo play in words."""

from itertools import groupby

import numpy as np

from simulator import Exact
from simulator.games.kurnik._options import KurnikRules
from simulator.games.kurnik._rules import Action
from simulator.games.kurnik._solver import Solution, best_play, fixed_play

_CHART_WIDTH = 70


def exact(rules: KurnikRules) -> Exact:
    best = best_play(rules)
    turns = {"roller": fixed_play(rules, False), "swapper": fixed_play(rules, True), "expert": best.turns}
    habits = {"swapper": "swapping chickens for a hen whenever one may", "roller": "never swapping"}
    others = ", and ".join(
        f"{habit} {'never or all but never finishes' if turns[name] is None else f'takes {turns[name]:,.1f}'}"
        for name, habit in habits.items()
    )
    finding = (
        f"Alone, with an unlimited supply, the best possible play takes {best.turns:,.1f} turns on average; {others}. "
        "At a table the luckiest player ends the game, so each gets fewer turns."
    )
    rows = [{"strategy": name, "metric": "turns_mean", "value": value} for name, value in turns.items()]
    return Exact(finding, rows, _advice(best, rules))


def _advice(best: Solution, rules: KurnikRules) -> list[str]:
    """Describes the best play. Each statement holds for any number of eggs."""
    played = np.where(best.reached, best.actions, Action.ROLL)
    _, hens, _, _ = np.nonzero(played == Action.BUY_ROOSTER)
    lines = []
    if _cashes_in(best, rules):
        lines.append("With chickens enough to buy all the hens still needed, the best play is to swap them.")
    lines.append(
        f"A rooster pays in some positions with {hens.min()} to {hens.max()} hens."
        if len(hens)
        else "A rooster never pays."
    )
    lines.append("  The best play with eggs to spare: . roll, H swap for a hen, C for a chicken, R for a rooster")
    for roosters in range(1 + bool(len(hens))):
        owner = ("no rooster", "a rooster")[roosters] if len(hens) else ""
        lines += _chart(best.actions[roosters, :, : min(rules.goal * rules.hen_price + 3, _CHART_WIDTH), -1], owner)
    return lines


def _cashes_in(best: Solution, rules: KurnikRules) -> bool:
    return all(
        (best.actions[0, hens, (rules.goal - hens) * rules.hen_price :] == Action.BUY_HEN).all()
        for hens in range(rules.goal)
    )


def _chart(actions: np.ndarray, owner: str) -> list[str]:
    """A chart of the best action by hens and chickens. Its lines are indented, which keeps their spacing."""
    ruler = "".join(f"{chickens:<5}" for chickens in range(0, actions.shape[1], 5))
    lines = [f"  {'chickens':<14}{ruler}{owner}".rstrip()]
    rows = ("".join(".CHR"[action] for action in row) for row in actions)
    for marks, group in groupby(enumerate(rows), lambda pair: pair[1]):
        first, *others = (hens for hens, _ in group)
        lines.append(f"  {f'hens {first}' + (f'-{others[-1]}' if others else ''):<14}{marks}")
    return lines
