"""Prices, shared fees and their file."""
