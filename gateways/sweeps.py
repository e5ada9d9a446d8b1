from gateways.models import Labels
from governance.sweeps.secrets import holds_text

holds_text(Labels, "metadata")
