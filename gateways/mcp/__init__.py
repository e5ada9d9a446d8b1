"""MCP over HTTP, at /mcp. The tools are declared in the client, which also serves them over stdio."""
