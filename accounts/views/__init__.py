"""The pages for getting in. All but the admins' list of invitations are outside any workspace."""
