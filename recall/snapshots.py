from governance.snapshots import tables
from recall.models import Delivery, Exposure, Outcome, Receipt

tables.keep(Receipt, Delivery, Exposure, Outcome)
# Who has had which version is what a retraction goes by.
tables.unaudited_change(lambda since: Exposure.objects.filter(first_at__gt=since).exists())
