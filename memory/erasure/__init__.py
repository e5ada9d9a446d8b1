"""Finding every copy of an erased memory, and knowing its words if they come back."""
