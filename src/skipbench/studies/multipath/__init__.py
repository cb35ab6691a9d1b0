"""Tissera et al.: parallel paths, joined by gates that depend on the input, beat width and depth."""
