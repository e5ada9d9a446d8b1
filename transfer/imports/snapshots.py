from governance.snapshots import tables
from transfer.imports.models import Import, Item, Trace, UploadPart

tables.keep(Trace)
tables.omit(Import, Item, UploadPart)
