"""What every page of the console builds on."""
