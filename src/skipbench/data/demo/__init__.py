"""The demo's data: generated, learnable, and written in the real file formats."""
