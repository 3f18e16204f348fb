"""From documents to pictures. Reads only what a saved result holds."""
