from seconded.imports.applying import apply_import
from seconded.imports.preview_job import make_preview

__all__ = ["apply_import", "make_preview"]
