"""The only road from a private memory to team knowledge: gather, draft, check, wait for people, publish."""
