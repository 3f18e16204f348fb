"""What programs can rely on, read off the installed package. `python tests/surface.py` prints it, to pin a release."""

import hashlib
import importlib
import inspect
import json
import tempfile
from pathlib import Path

import simulator as sim
from simulator._cli.commands import fairdice

ROOT = Path(__file__).parent.parent
MODULES = [
    "simulator",
    "simulator.games.kurnik",
    "simulator.games.tierarzt",
    "strategies.kurnik",
    "strategies.tierarzt",
]
RUNS = {
    "kurnik": {"strategy": "swapper,eager,guarded,random", "mistakes": 0.1},
    "tierarzt": {"strategy": "focused,random,best_odds", "mistakes": 0.1},
    "examples/pig.py": {},
    "examples/orchard.py": {},
    "tests/games/cant_stop.py": {},
    "tests/games/yahtzee.py": {},
}


def _parameters(function):
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    plain = (int, float, str, tuple, type(None))
    return [[p.name, p.kind.name, repr(p.default) if isinstance(p.default, plain) else ""] for p in found]


def names():
    """Each public name, with its parameters if it can be called."""
    found = {}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            thing = getattr(module, name)
            is_made_by_users = not (inspect.isclass(thing) and (thing is sim.Result or issubclass(thing, int)))
            found[f"{module.__name__}.{name}"] = _parameters(thing) if is_made_by_users else None
            for owner in thing.__mro__ if inspect.isclass(thing) else ():
                if owner.__module__.startswith(("simulator", "strategies")):
                    for member, value in vars(owner).items():
                        if not member.startswith("_"):
                            parameters = _parameters(value) if inspect.isfunction(value) else None
                            found.setdefault(f"{module.__name__}.{name}.{member}", parameters)
    return found


def flags():
    return {name: [flag for p in command.params for flag in p.opts] for name, command in fairdice.commands.items()}


def columns():
    """The columns, metrics and settings of each command's result."""
    pig, orchard, few = ROOT / "examples" / "pig.py", ROOT / "examples" / "orchard.py", {"games": 200}
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder, "study.toml")
        study.write_text(f"game = '{pig}'\n[targets]\nturns_mean = {{ max = 99, max_increase = 1 }}")
        results = {
            "run": sim.run("kurnik", detail=True, **few),
            "replay": sim.replay(pig, quick=True),
            "sweep": sim.sweep(pig, {"goal": "20,30"}, **few),
            "compare": sim.compare(pig, {"goal": 50}, **few),
            "impact": sim.impact(orchard, **few),
            "tournament": sim.tournament(pig, **few),
            "exact": sim.exact("tierarzt"),
            "tune": sim.tune(pig, {"goal": "20,30"}, max={"turns_mean": 99}, **few),
            "check": sim.check(study, **few),
            "check against": sim.check(study, study, **few),
            "report": sim.report(pig, Path(folder, "pig.pdf"), players=2, **few),
        }
    found = {"games()": list(results["run"].games([0])), "turns()": list(results["run"].turns([0]))}
    for command, result in results.items():
        found[command] = list(result.table)
        found[f"{command}: settings"] = list(result.settings)
        found[f"{command}: timing"] = list(result.timing)
        found[f"{command}: metrics"] = list(dict.fromkeys(result.table.get("metric", [])))
    return found


def games(game, wanted=None):
    """The columns of 300 games and of their turns, and a hash of what they hold."""
    result = sim.run(ROOT / game if game.endswith(".py") else game, games=300, seed=11, **RUNS[game])
    found = {}
    for name, table in (("games", result.games()), ("turns", result.turns())):
        kept = wanted[name]["columns"] if wanted else list(table)
        if game == "tierarzt":  # Release 1 had the places of its words.
            table = table.apply(lambda column: column.cat.codes if column.dtype == "category" else column)
        text = table[kept].to_csv(lineterminator="\n", float_format="%.9f")
        found[name] = {"columns": kept, "hash": hashlib.sha256(text.encode()).hexdigest()}
    return found


if __name__ == "__main__":
    whole = {"names": names(), "flags": flags(), "columns": columns(), "games": {game: games(game) for game in RUNS}}
    parts = (
        f'"{part}": {{\n' + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in entries.items()) + "\n}"
        for part, entries in whole.items()
    )
    print("{\n" + ",\n".join(parts) + "\n}")
