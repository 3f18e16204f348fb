"""Kleiner Fuchs Tierarzt."""

from simulator.games.tierarzt._options import TierarztRules
from simulator.games.tierarzt._rules import STAR, Patients, Tierarzt, Vet

__all__ = ["STAR", "Patients", "Tierarzt", "TierarztRules", "Vet"]
