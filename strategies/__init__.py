"""The built-in players of the shipped games, written just as a user would write theirs."""
