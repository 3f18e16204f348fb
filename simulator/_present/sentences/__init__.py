"""What several commands say: who played, who wins, what a change does, and how good a learned bot is."""
