"""The public functions. Each checks its settings, has the games played and analysed, then presents and saves."""
