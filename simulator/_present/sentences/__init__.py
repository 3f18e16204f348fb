"""What each command says. A module turns what the analysis has found into that command's document."""
