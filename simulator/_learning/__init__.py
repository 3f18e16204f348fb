"""The self-taught player."""
