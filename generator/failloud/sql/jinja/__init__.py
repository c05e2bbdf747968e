"""Jinja to SQL that remembers where its keywords stand in the user's files."""
