"""Getting in: passwords, second factors, OpenID Connect, one-time links and invitations."""
