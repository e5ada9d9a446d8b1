"""Text in, ranked ids out: `index` writes and `query` reads. It knows documents by id, and not who may read them."""
