"""Pełny Kurnik."""

from simulator.games.kurnik._options import KurnikRules
from simulator.games.kurnik._rules import Action, Farm, Kurnik

__all__ = ["Action", "Farm", "Kurnik", "KurnikRules"]
