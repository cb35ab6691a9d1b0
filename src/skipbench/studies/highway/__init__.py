"""Prakash and Storer: highway layers that carry the question answer better the deeper they go."""
