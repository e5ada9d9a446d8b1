from gateways.models import Labels
from governance.snapshots import tables

tables.keep(Labels)
