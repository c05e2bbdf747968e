"""`failloud drill`: which faults in a source would leave every test green."""
