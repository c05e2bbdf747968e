"""Rules that set a day, or a delivery, against those before it."""
