"""Lowers a game's Python source to LLVM code that plays one game in each lane. docs/architecture.md explains how."""
