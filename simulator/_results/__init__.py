"""Results: holding, showing and saving them, and playing their games again."""
