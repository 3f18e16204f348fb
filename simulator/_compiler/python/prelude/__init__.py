"""Python's functions and methods, written in the simple Python that the compiler supports. Traced, never run."""
