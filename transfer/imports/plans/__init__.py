"""From what was found in the files to a preview's items. Nothing here writes."""
