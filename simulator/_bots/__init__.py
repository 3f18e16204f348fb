"""Learned bots: their network and search, their training, their files, and which one plays where."""
