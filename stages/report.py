"""Builds the tables, figures and pages, and fails if any run did."""

from checkout import run

if __name__ == "__main__":
    run("report")
