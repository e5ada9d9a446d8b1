"""An agent's own notes, which its hooks send as they change."""
