"""One game at one moment, for bots, hints and a person's seat."""
