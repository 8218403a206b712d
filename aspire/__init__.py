"""The engine: runs robot programs in a sandbox, keeps the evidence and scores them."""
