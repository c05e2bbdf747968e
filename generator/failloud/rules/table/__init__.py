"""Rules that only many rows can break."""
