"""The steps that the DVC stages and the command line both call: plan, train, probe, report."""
