"""Triggers: the list that a hook matches against, and the question that `ask_first` puts to a person."""
