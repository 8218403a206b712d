"""Programs on tasks and seeds: the workers, the cache and the ledger."""
