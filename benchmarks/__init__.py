"""Times each study beside a plain baseline. Run it with `make benchmark`; docs/speed.md has the method."""
