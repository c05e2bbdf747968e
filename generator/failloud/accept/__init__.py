"""Settling a failure: a day, a value or a snooze, written into the contract."""
