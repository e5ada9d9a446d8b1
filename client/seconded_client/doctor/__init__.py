"""The checks behind `seconded doctor`, from this machine to the server."""
