"""The commands. Each has a folder: docs/architecture.md tells how to add one."""

# In the order of `fairdice --help`.
NAMES = (
    "run", "replay", "sweep", "compare", "impact", "tournament", "learn", "choices", "matchups", "exact", "explain",
    "feel", "playtests", "tune", "report", "check",
)  # fmt: skip
