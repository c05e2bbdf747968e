"""The rules that a file's rows, or one event, can break alone."""
