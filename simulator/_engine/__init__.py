"""Plays any game: compiled in vector lanes, compiled one game at a time, or as plain Python. Returns tallies."""
