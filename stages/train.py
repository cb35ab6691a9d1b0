"""Gets the data, and trains and probes what has no record."""

from checkout import run

if __name__ == "__main__":
    run("train")
