"""From tallies to tidy tables with intervals, and findings in words. Knows no particular game."""
