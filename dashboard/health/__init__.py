"""How a workspace is doing, for its admins. docs/health.md defines each figure."""
