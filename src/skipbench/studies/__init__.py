"""One folder a poster. `registry` lists them."""
