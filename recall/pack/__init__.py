"""Building a pack: `scope`, then `candidates`, `conditions`, `selection`, `budget` and `render`."""
