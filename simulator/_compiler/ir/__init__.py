"""LLVM text, numbers, masks and memory. Knows neither Python's syntax nor games."""
