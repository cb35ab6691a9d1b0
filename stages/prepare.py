"""Checks params.yaml, gets the data, and notes what each later stage depends on."""

from checkout import run

if __name__ == "__main__":
    run("prepare")
