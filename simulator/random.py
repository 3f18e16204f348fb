"""Write `from simulator import random` for `import random`, and these draw from the dice of the game in play."""

from simulator._model.random_functions import choice, choices, randint, random, randrange, sample, shuffle, uniform

__all__ = ["choice", "choices", "randint", "random", "randrange", "sample", "shuffle", "uniform"]
