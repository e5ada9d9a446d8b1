"""Other products' protocols, each a thin layer over the same actions, permissions and receipts."""
