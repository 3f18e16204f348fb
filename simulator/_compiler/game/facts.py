"""What earlier traces have found out about a game's state."""

from dataclasses import dataclass, field

from simulator._compiler.python.facts import Facts, Known
from simulator._compiler.python.values import Site
from simulator._model.schema import Path


@dataclass
class GameFacts(Facts):
    written: Known[Path] = field(default_factory=Known)  # Leaves that do not keep their start value.
    read_events: Known[Path] = field(default_factory=Known)
    changed_dicts: Known[Path] = field(default_factory=Known)
    outlived: Known[Path] = field(default_factory=Known)  # Lists that are still in use after they were replaced,
    holders: Known[Site] = field(default_factory=Known)  # and where they were taken.
    # Lists that may be one with another name, each with all the lists that it may be one with.
    sharing: dict[Path, frozenset[Path]] = field(default_factory=dict)
    followed: Known[Path] = field(default_factory=Known)  # Those of them that an old name must find.
