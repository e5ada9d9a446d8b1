"""Taking erased memories and purged entries out of promotions."""
