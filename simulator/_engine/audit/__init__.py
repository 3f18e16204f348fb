"""The audit plays some compiled games of a user's code again as plain Python, and compares after every turn."""
