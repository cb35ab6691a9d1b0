"""Trains the experiment named on the command line."""

from checkout import run

if __name__ == "__main__":
    run("train")
