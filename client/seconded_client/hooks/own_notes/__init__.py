"""The notes that an agent keeps in files of its own. They are read here, and never written."""
