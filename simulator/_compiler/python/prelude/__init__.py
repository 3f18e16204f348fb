"""Python's own functions and methods, written in the simple Python that the compiler takes. Traced, never run."""
