"""The audit log. An action calls `audit.record`; the other modules verify, filter, word and export the log."""

from governance.audit.chain import record, record_all
