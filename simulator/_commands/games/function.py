"""`fairdice games`: what there is to play, and a game's table as a file to start from."""

from collections.abc import Mapping

from simulator import _files
from simulator._commands.games.words import all_games, one_game
from simulator._errors import FairdiceError
from simulator._inputs import guarded
from simulator._model.catalogue import Catalogue, installed
from simulator._model.design import Plan
from simulator._present import words
from simulator._present.spreadsheets import csv_bytes, xlsx_bytes
from simulator._present.stored import Json


def describe(game: str | None, rules: Mapping[str, str] | None) -> Json:
    """Without a name, all installed games."""
    if not game:
        return all_games(Catalogue(name) for name in sorted(installed("games")))
    from simulator._commands.games.seeing import tell_seeing
    from simulator._engine.survey import survey

    design = Plan.of(game, rules=rules).design()
    return one_game(design, survey(design), tell_seeing(design))


@guarded()
def write_table(game: str | None, rules: Mapping[str, str] | None, out: str) -> str:
    if not game:
        raise FairdiceError("--out writes one game's deck. Name the game, as in `fairdice games GAME --out deck.csv`.")
    in_force = Plan.of(game, rules=rules).design().rules
    for name, option in in_force._options.items():
        if rows := option._table(getattr(in_force, name)):
            path = _files.writable(out, [".csv", ".tsv", ".xlsx"])
            ending = path.suffix.lower()
            content = (
                xlsx_bytes({name: rows}) if ending == ".xlsx" else csv_bytes(rows, "\t" if ending == ".tsv" else ",")
            )
            if path.exists() and path.read_bytes() not in (content, b""):
                raise FairdiceError(
                    f"'{out}' exists, and may hold a {name} of your own. Choose another name, or delete it."
                )
            saved = _files.save(path, content)
            file = saved.path if saved.warning else out
            told = f"{saved.warning} Wrote {file}. Edit it, then play with --set {words.command(f'{name}={file}')}."
            return " ".join([told.lstrip(), *in_force.assumptions()])
    raise FairdiceError(f"{game} has no deck to write. Leave out --out.")
