"""What an entry's page and its route show."""
