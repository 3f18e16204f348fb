"""`fairdice games`: what there is to play, and what a game declares. As JSON, and as text."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from simulator._model.catalogue import Catalogue
from simulator._model.design import Design
from simulator._model.dice import Dice
from simulator._model.parsing import spell
from simulator._present.stored import Json
from simulator._present.tables import aligned
from simulator._present.words import assignments, listing, paragraphs, short_listing

if TYPE_CHECKING:
    from simulator._engine.survey import Pace

_MOST_NAMES = 20


def _first_line(thing: object) -> str:
    return paragraphs(thing.__doc__)[0]


def _summary(catalogue: Catalogue) -> Json:
    game, seats = catalogue.game, catalogue.game._seats
    players = {"min": seats._fewest, "max": seats._most, "default": seats._default}
    return {"game": game.name, "title": game.title, "players": players, "about": _first_line(game)}


def all_games(catalogues: Iterable[Catalogue]) -> Json:
    return {"games": [_summary(catalogue) for catalogue in catalogues]}


def one_game(design: Design, paces: "Mapping[str, Pace]", seeing: Sequence[str]) -> Json:
    catalogue, cls = design.plan.catalogue, design.game
    notes = [
        f"The default strategy is {catalogue.default_strategy}.",
        *(["With --strategy learned, a bot teaches itself the game."] if cls._choices else []),
        *design.rules.assumptions(),
        f"A turn is estimated at {cls.seconds_per_turn:g} seconds.",
        *_parties_and_cells(design),
        *_paces_told(paces),
    ]
    if any(option.reading for option in cls.rules._options.values()):
        notes.insert(0, "An option that is a reading settles an unclear rule; the others are design knobs.")
    return {
        **_summary(catalogue),
        "options": [
            {
                "option": name,
                "value": design.plan.value_of(name),
                "allowed": o._allowed(),
                "reading": o.reading,
                "meaning": o.doc,
            }
            for name, o in cls.rules._options.items()
        ],
        "default_strategy": catalogue.default_strategy,
        "strategies": [
            {"strategy": name, "parameters": strategy._defaults(), "plays": _first_line(strategy)}
            for name, strategy in catalogue.strategies.items()
        ],
        "choices": [{"choice": name, "meaning": choice.doc} for name, choice in cls._choices.items()],
        "events": [{"event": name, "counts": event.doc} for name, event in design.events.items()],
        "mechanics": [
            {"mechanic": name, "variants": list(m.variants), "meaning": m.doc} for name, m in cls.mechanics.items()
        ],
        "a_seat_sees": list(seeing),
        "notes": notes,
        "vector_path": not any(pace.obstacle for pace in paces.values()),
    }


def _parties_and_cells(design: Design) -> list[str]:
    parties = {"roles": design.role_names, "teams": design.game._teams_}
    told = [f"Its {kind} are {short_listing(names, _MOST_NAMES)}." for kind, names in parties.items() if names]
    for table, rows in design.tables.items():
        if numbers := [name for name, kind in rows.form.kinds.items() if kind.is_settable]:
            keys = list(rows.keys)
            told.append(
                f"A cell is an option, as in {table}.{keys[0]}.{numbers[0]}. "
                f"The rows are {short_listing(keys, _MOST_NAMES)}; the columns are {listing(numbers)}."
            )
    if dice := _named_dice(design):
        told.append(f"The count, sides and bonus of dice are options too, as in {dice[0]}.bonus.")
    return told


def _named_dice(design: Design) -> list[str]:
    """The options and cells that hold dice."""
    names = [name for name, value in design.rules._values().items() if isinstance(value, Dice)]
    for table, rows in design.tables.items():
        for key, row in zip(rows.keys, rows, strict=True):
            cells = rows.form.values(row).items()
            names += [f"{table}.{key}.{column}" for column, value in cells if isinstance(value, Dice)]
    return names


def _paces_told(paces: "Mapping[str, Pace]") -> list[str]:
    from simulator._commands.games.speed import tell_bottlenecks

    alike: dict[tuple[bool, str], list[str]] = {}
    for strategy, pace in paces.items():
        alike.setdefault((pace.compiles, pace.obstacle), []).append(strategy)
    told = []
    for (compiles, obstacle), strategies in alike.items():
        subject = "It" if len(alike) == 1 else f"With {listing(strategies, 'or')} it"
        how = "It plays compiled, one game at a time." if compiles else "It cannot be compiled at all."
        told.append(
            f"{subject} does not take the vector path. {how} {obstacle}"
            if obstacle
            else f"{subject} takes the vector path."
        )
    told += tell_bottlenecks(bottleneck for pace in paces.values() for bottleneck in pace.bottlenecks)
    return told + list(dict.fromkeys(f"Warning: {warning}" for pace in paces.values() for warning in pace.warnings))


def _counts(players: dict[str, int]) -> str:
    return str(players["min"]) if players["min"] == players["max"] else f"{players['min']} to {players['max']}"


def _cell(value: object) -> str:
    if isinstance(value, dict):
        return assignments(value)
    return ", ".join(value) if isinstance(value, list) else spell(value)


def as_text(facts: Json) -> str:
    def table(rows: list[Json]) -> str:
        return "\n".join(
            aligned([list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)], numbers=False)
        )

    if "games" in facts:
        rows = [game | {"players": _counts(game["players"])} for game in facts["games"]]
        return (
            f"{table(rows)}\n\n`fairdice games GAME` tells more. `fairdice new my_game.py` starts a game of your own."
        )
    players = facts["players"]
    head = f"{facts['title']}, for {_counts(players)} players (default {players['default']}). {facts['about']}"
    tables = [table(facts[part]) for part in ("options", "strategies", "choices", "events", "mechanics") if facts[part]]
    seeing = ["What a seat sees, as a learned bot or as you in the workbench:", *facts["a_seat_sees"]]
    tables += ["\n  ".join(seeing)] if facts["a_seat_sees"] else []
    return "\n\n".join([head, *tables, "\n".join(facts["notes"])])
