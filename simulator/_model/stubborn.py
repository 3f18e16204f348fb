"""The strategy `stubborn`."""

from collections.abc import Callable
from typing import Any

from simulator._model import referee
from simulator._model.declarations import Subset
from simulator._model.game import Game
from simulator._model.state import Count
from simulator._model.strategy import Strategy

_FREE_ANSWERS = 2  # In each round, so that it also saves up now and then.


class Stubborn(Strategy):
    """Chooses at random, but hardly ever passes, to see whether a turn can go on for ever."""

    passes_last = False  # Where neither end of the options is None, a pass is taken to be the first, or else the last.
    patience = 200  # Answers in one round, after which it may pass.
    round = Count()
    answers = Count()

    @classmethod
    def _answer(cls, game: type[Game], choice: str) -> Callable[..., Any]:
        return referee.any_subset if isinstance(game._choices[choice], Subset) else _anything_but_a_pass


def _anything_but_a_pass(strategy: Any, view: Any, options: Any) -> Any:
    if strategy.round != view.round:
        strategy.round, strategy.answers = view.round, 0
    strategy.answers += 1
    others = len(options) - 1
    if not (others and _FREE_ANSWERS < strategy.answers <= strategy.patience):
        return view.pick(options)
    skips_first = options[0] is None or not (strategy.passes_last or options[others] is None)
    return options[view.roll(others) - (0 if skips_first else 1)]
