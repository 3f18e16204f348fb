"""State, rule values, dice and choices, and the kernel that plays whole games."""
