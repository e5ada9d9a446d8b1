from governance.snapshots import tables
from search import models

tables.omit(models.Corpus, models.Passage, models.Posting, models.Frequency, models.Vector)
