"""Downloads, spreadsheets, and a full disk."""
