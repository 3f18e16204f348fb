"""From settings to typed figures and verdicts, with one module a command. No prose, and no particular game."""
