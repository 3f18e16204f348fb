"""Each seat's chance to win after each turn, whoever plays. Networks like a bot's learn it from a table's own games."""
