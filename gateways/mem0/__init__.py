"""mem0's hosted API, under /compat/mem0, as its `MemoryClient` calls it."""
