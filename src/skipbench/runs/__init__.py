"""From params to runs: settings, keys, the store, records, and launching. It knows no study."""
