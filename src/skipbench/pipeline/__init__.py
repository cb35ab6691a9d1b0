"""The steps that the DVC stages and the command line both call: train, probe, report."""
