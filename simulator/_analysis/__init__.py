"""What several commands need to get from settings to figures and verdicts. No prose, and no particular game."""
