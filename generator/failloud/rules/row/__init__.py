"""Rules that one row can break."""
