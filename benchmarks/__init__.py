"""Times each study beside two baselines. Run it with `make benchmark`; docs/speed.md has the method."""
