"""`failloud learn`: contracts from the data. `run.py` has the steps in order."""
