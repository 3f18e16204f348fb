"""What is measured of each game. A measure owns its columns, its reducer and its figures."""
