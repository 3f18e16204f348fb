"""The learner's machine code. `words.py` is all that Python needs; the rest is Numba, compiled once."""
