"""Taking memories, sessions and knowledge out. docs/exports.md describes each format."""
