"""The base classes of a game and of a player's state."""

import copy
import inspect
import re
from collections.abc import Callable, Mapping, MutableSequence, Sequence
from typing import Any, ClassVar, Protocol, TypeVar, cast

from simulator._errors import FairdiceError
from simulator._model.bot_slot import Follower
from simulator._model.declarations import Choice, Exact, Mechanic, Peak
from simulator._model.dice import Dice, rolled
from simulator._model.features import FEATURE_METHODS, Eliminations, Features, TurnOrder, features_of
from simulator._model.options import Option, Rules, collect_options
from simulator._model.plain_words import declare_assigned_words
from simulator._model.referee import CERTAIN, ELIMINATED, IN_SECRET, REVEALED, WITH_TIE_BREAKS, points_of
from simulator._model.roles import Role, Team
from simulator._model.state import (
    LARGEST_TALLY,
    Count,
    Event,
    Field,
    Flag,
    InPlay,
    Labelled,
    List,
    Purpose,
    Record,
    collect_fields,
    kept_for,
    members_of,
)
from simulator._model.state_messages import READ_ONLY
from simulator._model.tie_breaks import returns_tuple

T = TypeVar("T")
MOST_SEATS = 12
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
LEADER_ROUNDS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 18, 20, 24, 28, 32, 40, 50, 70, 100)
METRIC_NAMES = {"win_rate", "team_win_rate", "score_mean", "seat_gap", "unfinished_rate", "lead_changes"}


def snake_case(name: str) -> str:
    return _WORD_START.sub("_", name).lower()


def _refuse_taken_names(cls: type, base: type, free: set[str]) -> None:
    """State, choices and private members cannot have a name that the base class has, except those in `free`."""
    for name, member in vars(cls).items():
        is_private = name.startswith("_") and not name.startswith("__") and name != "_fields"
        is_taken = hasattr(base, name) or any(name in inspect.get_annotations(owner) for owner in (base, Record))
        if (is_private or isinstance(member, Field | Choice)) and name not in free and is_taken:
            raise FairdiceError(f"{cls.__name__} cannot declare '{name}': every {base.__name__} has that. Rename it.")


class Player(Record):
    """The state and events of one seat. While `sits_out` is True the seat is passed over, and no turn is counted."""

    sits_out = Flag()
    _won = kept_for(Purpose.BOOKKEEPING, Flag())
    _behind = kept_for(Purpose.STATISTIC, Flag())
    _score = kept_for(Purpose.BOOKKEEPING, Count(min=-LARGEST_TALLY, max=LARGEST_TALLY))

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        _refuse_taken_names(cls, Player, {"sits_out"})
        for name in METRIC_NAMES & cls._fields.keys():
            raise FairdiceError(f"{cls.__name__} cannot declare '{name}', the name of a measure. Rename it.")

    def __repr__(self) -> str:
        return f"seat {self.index + 1}"


class Seats(List):
    """How many may play, and the class that holds each one's state. In play it is the list of players."""

    def __init__(self, player: type[Player] = Player, *, min: int = 1, max: int = 6, default: int = 2) -> None:
        if not (isinstance(player, type) and issubclass(player, Player)):
            raise FairdiceError("Seats takes a subclass of Player first, as in Seats(MyPlayer, min=2, max=4).")
        if not 1 <= min <= max <= MOST_SEATS:
            raise FairdiceError(f"Seats needs 1 <= min <= max <= {MOST_SEATS}.")
        super().__init__("players", player())
        self._player = player
        self._fewest, self._most, self._default = min, max, sorted((min, default, max))[1]


class MatchInPlay(InPlay, Protocol):
    """What a game needs from the match that plays it as plain Python."""

    seat: int
    mistake_chances: list[int]
    follower: Follower | None
    intervention: Any  # An Intervention, or None.
    intervention_words: list[int]

    def draw(self, count: int, stream: int | None) -> int: ...

    def consult(self, choice: str, options: Any, player: Player) -> object: ...

    def say(self, text: str, dice: Sequence[object]) -> None: ...

    def note(self, what: str, value: object, player: Player | None) -> None: ...


class Game(Record):
    """A game: declare its rules, seats, state and choices in the class, and write `turn`.

    A strategy's `view` is this same object, read-only and without its hidden state.
    """

    name: ClassVar[str] = ""
    title: ClassVar[str] = ""
    rules: Any = Rules()
    players = Seats()
    cooperative: ClassVar[bool] = False
    lowest_score_wins: ClassVar[bool] = False
    plays_for: ClassVar[str] = "win"
    seconds_per_turn: ClassVar[float] = 20
    default_strategy: ClassVar[str] = ""
    mechanics: ClassVar[Mapping[str, Mechanic]] = {}
    peaks: ClassVar[Mapping[str, Peak]] = {}

    _turns = kept_for(Purpose.BOOKKEEPING, Count())
    _round = Count(1)
    _over = kept_for(Purpose.BOOKKEEPING, Flag())
    _decided = kept_for(Purpose.BOOKKEEPING, Flag())
    _stopped = kept_for(Purpose.BOOKKEEPING, Flag())
    _again = kept_for(Purpose.BOOKKEEPING, Flag())
    _halfway = kept_for(Purpose.STATISTIC, Flag())
    _leader = kept_for(Purpose.STATISTIC, Count(max=MOST_SEATS))
    _lead_changes = kept_for(Purpose.STATISTIC, Count())
    _leaders = kept_for(Purpose.STATISTIC, List(len(LEADER_ROUNDS), Count(max=MOST_SEATS)))
    _peaks = kept_for(Purpose.STATISTIC, List(0))

    _match_: MatchInPlay
    _seats: ClassVar[Any]  # The Seats declaration. Typed as one, it would read as the list of players.
    _choices: ClassVar[dict[str, Choice]]
    _has_score: ClassVar[bool]
    _has_places_: ClassVar[bool]
    _ranks_scores_: ClassVar[bool]
    _has_init_: ClassVar[bool]
    _has_race: ClassVar[bool]
    _has_goal: ClassVar[bool]
    _features_: ClassVar[Features]
    _teams_: ClassVar[tuple[Any, ...]]
    _role_: ClassVar[tuple[str, tuple[Any, ...]]]  # The name of the Role's table, or its words.
    _own_order_: Any  # This state is declared only in a game that needs it.
    _leavers_: Any
    _outscored_: Any  # By seat: how many players have a worse score, with its tie-breaks.

    def __init_subclass__(cls) -> None:
        _refuse_taken_names(cls, Game, {"players", *FEATURE_METHODS})
        cls.name = vars(cls).get("name") or snake_case(cls.__name__)
        cls.title = vars(cls).get("title") or _WORD_START.sub(" ", cls.__name__)
        collect_declarations(cls)

    # What a game defines.

    def __init__(self) -> None:
        """Runs at the start of each game, before `setup`."""

    def setup(self) -> None:
        """Prepares the table. All state already has its start value."""

    def turn(self, me: Any) -> None:
        """Plays one turn of the player `me`."""

    def end_round(self) -> None:
        """Runs after the last seat's turn, unless the game is over."""

    def score(self, player: Any) -> int | Sequence[Any]:
        """A player's score at the end. If `end()` ends the game, the best score wins. By default `player.score`.

        Of a tuple, the first item is the score and the rest breaks ties.
        """
        return player.score

    def progress(self, player: Any) -> int:
        """How far ahead a player is, for lead changes and comebacks. By default, the score."""
        score: Any = self.score(player)
        points = points_of(score) if isinstance(score, WITH_TIE_BREAKS) else score
        return -points if self.lowest_score_wins else points

    def progress_goal(self) -> int | None:
        """The progress that wins. By default the option `goal`, if there is one."""
        return self.rules.goal if self._has_goal else None

    @classmethod
    def exact(cls, rules: Any) -> Exact | None:
        """What can be known without sampling. Plain Python."""
        return None

    # What a game and its strategies can read.

    @property
    def me(self) -> Any:
        """The player whose turn it is; in a strategy, the player who is asked."""
        return self._me()

    @property
    def opponents(self) -> list[Any]:
        """The other players, round the table from `me`."""
        count = len(self.players)
        return [self.players[(self.me.index + step) % count] for step in range(1, count)]

    @property
    def round(self) -> int:
        """The number of this round, from 1."""
        return self._round

    # Chance. A strategy's draws come from a stream of their own.

    def roll(self, die: Any = 6, *, hidden: bool = False) -> Any:
        """Rolls a die with so many sides, or with the faces in a list. Of Dice, or of "2d6+3", it gives the sum.

        With `hidden=True`, here and in `pick` and `chance`, nobody has seen the outcome.
        """
        if hidden:
            return self._in_secret_(Game.roll, die)
        if die is None or isinstance(die, (Dice, str)):
            return rolled(self, die)
        face = die[self._draw(len(die))] if hasattr(die, "__len__") else self._draw(die) + 1
        self._note("roll", face)
        return face

    def pick(self, items: Sequence[Any], *, hidden: bool = False) -> Any:
        """One of the items, each with equal chance."""
        if hidden:
            return self._in_secret_(Game.pick, items)
        return items[self._draw(len(items))]

    def chance(self, probability: float, *, hidden: bool = False) -> bool:
        """True with this probability."""
        if hidden:
            return self._in_secret_(Game.chance, probability)
        self._note("chance", probability)
        return self._draw(CERTAIN) < int(probability * CERTAIN)

    def shuffle(self, items: MutableSequence[Any]) -> None:
        """Shuffles a list in place. Its items are then face down, unless it is declared `face_up`."""
        for last in range(1, len(items)):
            self._swap_items(items, last, self._draw(last + 1))

    def reveal(self, shown: object, to: Any = None) -> None:
        """Shows a value or a pile to a player, to a list of players, or to all. They remember it."""
        viewers = self.players if to is None else to if isinstance(to, (list, tuple)) else [to]
        seats = 0
        for viewer in viewers:
            if not isinstance(viewer, Player):
                raise FairdiceError("reveal shows something to a player or a list of them, as in to=me.")
            seats |= 1 << viewer.index
        self._show_(shown, seats)

    # Ending turns and games. Each takes effect when `turn` returns.

    def extra_turn(self) -> None:
        """The same player takes another turn."""
        self._again = True

    def win(self, player: Any = None) -> None:
        """Ends the game with this winner or Team; call it for each, if they share. In a cooperative game, no name."""
        self._win_(player)

    def _win_(self, player: Any) -> None:
        if self._features_.team and isinstance(player, str):
            if player not in self._teams_:
                raise FairdiceError("There is no such team. Name one of the words that Team(...) lists.")
            for member in self.players:
                member._won = member._won or member[self._features_.team] == player
            self._over = self._decided = True
            return
        if not (isinstance(player, Player) or (player is None and (self.cooperative or len(self.players) == 1))):
            raise FairdiceError("Say which player wins, as in self.win(me).")
        if player is None or self.cooperative:
            for teammate in self.players:
                teammate._won = teammate._won or not self._decided
        else:
            player._won = True
        self._over = self._decided = True

    def lose(self) -> None:
        """Ends the game with no winner, unless it is won already."""
        self._over = self._decided = True

    def end(self) -> None:
        """Ends the game. The best score wins; equal scores, or none, share the win."""
        self._over = True

    def set_order(self, players: Sequence[Any]) -> None:
        """The order of the coming rounds; in `setup`, of the first. Those left out do not move."""
        if not self._features_.has_order:
            raise FairdiceError("This call is hidden from fairdice. Write it out, as in self.set_order(...).")
        coming = self._own_order_.coming
        coming.clear()
        for player in players:
            if not isinstance(player, Player) or player.index in coming:
                raise FairdiceError("set_order takes a list of players, each at most once.")
            coming.append(player.index)
        if not coming:
            raise FairdiceError("set_order needs at least one player.")

    def pass_to(self, player: Any) -> None:
        """This player moves next, and play goes on from their place in the order."""
        if not self._features_.has_order:
            raise FairdiceError("This call is hidden from fairdice. Write it out, as in self.pass_to(...).")
        if not isinstance(player, Player):
            raise FairdiceError("pass_to takes a player, as in self.pass_to(self.players[0]).")
        self._own_order_.passed_to = player.index

    def eliminate(self, player: Any) -> None:
        """The player is out for good. When one player or one team is left, that wins."""
        if not self._features_.eliminates:
            raise FairdiceError("This call is hidden from fairdice. Write it out, as in self.eliminate(...).")
        if not isinstance(player, Player):
            raise FairdiceError("eliminate takes a player, as in self.eliminate(me).")
        eliminated = self._leavers_
        if not eliminated.rank[player.index]:
            if not eliminated.count:
                eliminated.first_turn = self._turns
            eliminated.count += 1
            eliminated.rank[player.index] = eliminated.count
            player.sits_out = True
            self._note(ELIMINATED, None, player)

    def _roles_(self) -> Any:
        table, words = self._role_
        return getattr(self.rules, table) if table else words

    def say(self, text: str, dice: Sequence[Any] = ()) -> None:
        """Tells what happens, for `replay`. Compiled games skip the call and its arguments.

        `dice` are faces to list with the turn, where they do not come from `roll`.
        """
        self._match_.say(text, dice)

    # The compiler has its own version of each method below.

    def _me(self) -> Any:
        return self.players[self._match_.seat] if self._match_.asked is None else self._match_.asked

    def _draw(self, count: int, stream: int | None = None) -> int:
        return self._match_.draw(count, stream)

    def _swap_items(self, items: MutableSequence[Any], first: int, second: int) -> None:
        items[first], items[second] = items[second], items[first]

    def _in_secret_(self, draw: Callable[["Game", Any], T], argument: object) -> T:
        self._note(IN_SECRET, True)
        outcome = draw(self, argument)
        self._note(IN_SECRET, False)
        return outcome

    def _show_(self, shown: object, seats: int) -> None:
        """`seats` has a bit for each who sees it."""
        if self._match_.asked is not None:
            raise FairdiceError(READ_ONLY)
        self._note(REVEALED, (shown, seats))

    def _consult(self, choice: str, options: Any, player: Any) -> Any:
        return self._match_.consult(choice, options, player)

    def _mistake_chance(self, player: Any) -> int:
        return self._match_.mistake_chances[player.index]

    def _note(self, what: str, value: Any, player: Any = None) -> None:
        self._match_.note(what, value, player)

    def _is_followed_(self) -> bool:
        return self._match_.follower is not None

    def _think_(self, options: int) -> int:
        return self._follower_().think(options)

    def _think_again_(self, options: int) -> int:
        return self._follower_().think_again(options)

    def _thought_flag_(self, index: int) -> bool:
        return bool(self._follower_().flags[index])

    def _hear_(self, answer: int) -> None:
        self._follower_().hear(answer)

    def _hear_flag_(self, index: int, flag: bool) -> None:
        self._follower_().flags[index] = flag

    def _follower_(self) -> Follower:
        assert self._match_.follower
        return self._match_.follower

    def _intervention_(self) -> Any:
        return self._match_.intervention

    def _read_word_(self, place: int) -> int:
        return self._match_.intervention_words[place]

    def _write_word_(self, place: int, number: int) -> None:
        self._match_.intervention_words[place] = number

    def _entry_(self, menu: Any, option: Any, chooser: int) -> int:
        return menu.entry_of(option, chooser)

    def _total(self, event: str) -> int:
        return sum(player[event] for player in self.players)


def collect_declarations(game: type[Game]) -> None:
    """Runs when the class is made, and again before it is played, to find what was added with setattr."""
    seats = members_of(game)["players"]
    if not isinstance(seats, Seats) or not isinstance(game.rules, Rules):
        raise FairdiceError("A game declares `players = Seats(MyPlayer, min=2, max=4)` and `rules = MyRules()`.")
    if cast(List, game._peaks)._size != len(game.peaks):
        game._peaks = kept_for(Purpose.STATISTIC, List(len(game.peaks), Count(max=1_000_000)))
    declare_assigned_words(game, seats._player)
    collect_fields(seats._player)
    _declare_features(game, seats._player)
    _declare_scoring(game, seats._player)
    _collect_state(object.__new__(game))
    collect_options(type(game.rules))
    members = members_of(game)
    game._seats = seats
    game._choices = {name: member for name, member in members.items() if isinstance(member, Choice)}
    for name, choice in game._choices.items():
        if getattr(choice, "name", name) != name:  # As in `buy = sell = Choice()`.
            choice = game._choices[name] = copy.copy(choice)
            setattr(game, name, choice)
        choice.name = name
    game._has_init_ = game.__init__ is not Game.__init__
    game._has_race = not game.cooperative and (game._has_score or game.progress is not Game.progress)
    game._has_goal = game.progress_goal is not Game.progress_goal or (
        hasattr(game.rules, "goal") and not game.lowest_score_wins
    )
    for name, member in members.items():
        if isinstance(member, Event | Option):
            owner = "Player" if isinstance(member, Event) else "Rules"
            raise FairdiceError(f"Declare '{name}' in the game's {owner} class, not in {game.__name__} itself.")


def _declare_features(game: type[Game], player: type[Player]) -> None:
    game._features_ = features = features_of(game, Game, player)
    role, team = (cast(Labelled, player._fields.get(name)) for name in (features.role, features.team))
    game._role_, game._teams_ = (role._table, role._labels) if role else ("", ()), team._labels if team else ()
    if features.has_order and not hasattr(game, "_own_order_"):
        game._own_order_ = TurnOrder()
    if features.eliminates and not hasattr(game, "_leavers_"):
        game._leavers_ = Eliminations()
    if team and game.cooperative:
        raise FairdiceError(f"{game.__name__} is cooperative, so all are one team. Remove that, or the Team.")
    for name, field in (("role", role), ("team", team)):
        if field and name in game.rules._options:
            raise FairdiceError(f"In a game with a {name.title()}, an option cannot be called '{name}'. Rename it.")
    for name, member in members_of(game).items():
        if isinstance(member, Role | Team):
            raise FairdiceError(f"Declare '{name}' in the game's Player class, not in {game.__name__} itself.")


def _declare_scoring(game: type[Game], player: type[Player]) -> None:
    game._has_score = game.score is not Game.score or isinstance(player._fields.get("score"), Count)
    # Places cost speed, so a game that has only a score goes without.
    game._has_places_ = game._features_.eliminates or (game._has_score and game._features_ != Features())
    game._ranks_scores_ = game._has_places_ and game.score is not Game.score and returns_tuple(game, player)
    if game._ranks_scores_ and not hasattr(game, "_outscored_"):
        game._outscored_ = kept_for(Purpose.BOOKKEEPING, List("players", Count(max=MOST_SEATS)))


def _collect_state(field: Field) -> None:
    if isinstance(field, List):
        _collect_state(field._item)
    elif isinstance(field, Record):
        collect_fields(type(field))
        for inner in field._fields.values():
            _collect_state(inner)
