"""What a run is, and where it is kept: settings, records, the ledger, and the store of weights."""
