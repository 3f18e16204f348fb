"""The process that loads and plays a game for the server, so that no fault of a game can reach it."""
