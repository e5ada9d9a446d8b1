"""Background work. An app registers a function with `job_kind`, and an action calls `start`."""

from governance.jobs.runner import job_kind, report_progress, start, start_once
