"""What is measured of each game. A measure's module has its columns, its reducer and its metrics."""

# So that every metric is defined before any is looked up, as for a saved result.
