"""`replay`: one game of a run, told turn by turn."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from simulator import _words as words
from simulator._analysis.request import Request, describe
from simulator._document import Row
from simulator._engine.match import Match
from simulator._errors import FairdiceError, suggest
from simulator._machine import layout
from simulator._model.design import MOST_GAMES, Design
from simulator._model.parsing import exact_number, whole_number
from simulator._model.referee import show
from simulator._results.result import Result

_EXTREMES = ("longest", "shortest")


def replay(game: Any, number: int | str = 0, **settings: Any) -> Result:
    """Game `number` of a run, counted from 0, or its "longest" or "shortest". Other keywords are those of `run`."""
    request = Request("replay", game, settings)
    design = request.plan.design()
    if number not in _EXTREMES:
        if exact_number(number) is None:
            raise FairdiceError(f"number is a game's number from 0, not '{number}'. {suggest(number, _EXTREMES)}")
        number = whole_number("number", number, 0, MOST_GAMES if settings.get("games") is None else request.games - 1)
        request.session.lanes = 1
    with request.session as session:
        if isinstance(number, str):
            (played,) = request.play([replace(request.job(design), extremes=True)])
            number = -getattr(played, number)[1]
        narrator = Narrator(design, request.seed, number)
        outcome = narrator.play()
        if not request.interpret and not design.plan.catalogue.is_shipped(design.line_up):
            session.kernels(design).audit_game(design, request.seed, number)
    rows = narrator.rows()
    document = request.document("replay", [design], rows, _finding(design, number, outcome, len(rows)), number=number)
    document.subject = f"{describe(design)}; game {number}, seed {request.seed}"
    document.lines = [f"Setup: {narrator.setup}"] * bool(narrator.setup)
    return request.finish(document, design)


def _finding(design: Design, number: int, outcome: list[int], turns: int) -> str:
    winners = [seat + 1 for seat in range(design.players) if outcome[layout.WINNERS] >> seat & 1]
    if not outcome[layout.FINISHED]:
        end = "is unfinished"
    elif design.game.cooperative:
        end = "is won by the team" if winners else "is lost by the team"
    else:
        end = f"is won by seat{'s' * (len(winners) > 1)} {words.listing(winners)}" if winners else "ends with no winner"
    return f"Game {number} {end} after {words.counted(turns, 'turn')}."


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if type(value) in (int, bool, str, float) or value is None:
        return value
    return value.item() if hasattr(value, "dtype") else show(value)


class Narrator(Match):
    def __init__(self, design: Design, seed: int, number: int) -> None:
        super().__init__(design, seed, number)
        self._state = [cell for cell in design.layout.shown if not cell.leaf.is_event]
        self._happened: list[tuple[str, Any]] = []  # ("say", text), ("roll" or "shown", face) or ("choice", entry).
        self._turns: list[tuple[Row, list[tuple[str, Any]]]] = []
        self._speaks = False
        self.setup = ""

    def say(self, text: str, dice: Any) -> None:
        self._happened += [("shown", _plain(face)) for face in dice]
        if text:
            self._speaks = True
            self._happened.append(("say", str(text)))

    def note(self, what: str, value: Any, player: Any) -> None:
        if player is not None:
            self._happened.append(("choice", {"choice": what, "seat": player.index + 1, "answer": _plain(value)}))
        elif what == "roll" and self.asked is None:
            self._happened.append(("roll", _plain(value)))

    def begin(self) -> None:
        super().begin()
        self.setup, self._happened = self._told(self._happened), []

    def take_turn(self) -> None:
        game = self.game
        row: Row = {"turn": game._turns + 1, "round": game._round, "seat": self.seat + 1}
        super().take_turn()
        if game._turns == row["turn"]:
            row["dice"] = [value for kind, value in self._happened if kind in ("roll", "shown")]
            row["choices"] = [value for kind, value in self._happened if kind == "choice"]
            state = self.words().tolist()
            row["state"] = {f"seat{c.seat}_{c.name}" if c.seat else c.name: state[c.word] for c in self._state}
            self._turns.append((row, self._happened))
            self._happened = []

    def _told(self, happened: list[tuple[str, Any]]) -> str:
        """A game that tells its own story puts its choices into words itself."""
        parts: list[str] = []
        told = ("say", "roll") if self._speaks else ("roll", "choice")
        for kind, group in groupby((step for step in happened if step[0] in told), lambda step: step[0]):
            values = [value for _, value in group]
            if kind == "roll":
                parts.append(f"rolls {words.listing(values)}")
            else:
                parts += (
                    values if kind == "say" else [f"chooses {entry['choice']}: {entry['answer']}" for entry in values]
                )
        return "; ".join(parts)

    def rows(self) -> list[Row]:
        own = [c.name for c in self._state if c.seat == 1 and len(c.leaf.path) == 3 and not c.leaf.is_flag]
        rows = []
        for row, happened in self._turns:
            seat, state = row["seat"], row["state"]
            holdings = ", ".join(f"{name} {state[f'seat{seat}_{name}']}" for name in own)
            rows.append({**row, "text": f"{self._told(happened) or 'does nothing'}.{f' [{holdings}]' * bool(own)}"})
        return rows
