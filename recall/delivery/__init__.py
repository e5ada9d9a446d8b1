"""Who was served what: receipts, exposure, and the corrections that follow a retraction."""
