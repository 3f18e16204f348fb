"""A stepper: a kernel that stops at each question, and can try an answer without peeking."""
