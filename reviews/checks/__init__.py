"""Finding doubts with no language model. Only `run` and `neighbours` touch the database."""
