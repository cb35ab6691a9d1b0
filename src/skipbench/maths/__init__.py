"""Says which version of the maths a piece of code computes."""
