from governance.snapshotting import tables
from seconded.imports.models import Import, Item, Trace, UploadPart

tables.keep(Trace)
tables.omit(Import, Item, UploadPart)
