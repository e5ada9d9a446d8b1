from reviews.actions import model_check
from reviews.drafts import pipeline

# These register their jobs as they load.
__all__ = ["model_check", "pipeline"]
