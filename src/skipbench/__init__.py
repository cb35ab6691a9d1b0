"""Retrains three posters about routes through a network, and says which claims hold."""
