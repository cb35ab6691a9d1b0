"""Measures the trained weights."""

from checkout import run

if __name__ == "__main__":
    run("probe")
