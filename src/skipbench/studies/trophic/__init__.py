"""Hopkins and Johnson: skips that break a deep perceptron's layering make it converge faster."""
