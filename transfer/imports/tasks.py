from transfer.imports.actions.apply import apply_import
from transfer.imports.actions.preview_job import make_preview

__all__ = ["apply_import", "make_preview"]
