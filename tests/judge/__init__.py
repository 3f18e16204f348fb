"""An independent judge of compiled play: real Python, and random games to play with it."""
