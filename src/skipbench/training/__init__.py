"""The one training loop, and what tasks share. It knows no study."""
