"""Home, Health and the policy page: what needs each person, and how the workspace is doing."""
