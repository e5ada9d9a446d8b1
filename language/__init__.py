"""Reading English and Chinese, with no database and no model."""
