"""Every delivery of knowledge, and the receipt that it leaves."""
