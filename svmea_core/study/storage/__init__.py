"""The files that a user saves."""
