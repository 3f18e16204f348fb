"""What a game and a strategy must provide, and the settings of one design. Plain Python: no engine here."""
