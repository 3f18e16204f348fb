"""From results to figures. Reads only what a saved result holds."""
