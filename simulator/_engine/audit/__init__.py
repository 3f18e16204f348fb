"""A run of a user's code audits itself: it plays some games again as plain Python, and compares after every turn."""
