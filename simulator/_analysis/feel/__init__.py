"""How a game feels: its tension, the weight of its choices, and how much there is to learn."""
