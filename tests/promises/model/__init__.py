"""Who may see and do what in one workspace, as the design and the docs say it. It imports nothing of the product.

Each method takes who is asking, and either changes the model or raises `Refused`. Things go by the model's own names.
`Workspace` holds all the state, and each of its bases has the rules of one subject.
"""

from collections import Counter
from copy import deepcopy

from tests.promises.model.knowledge import Knowledge
from tests.promises.model.memories import Memories
from tests.promises.model.people import People
from tests.promises.model.promotions import Promotions
from tests.promises.model.recall import Recall
from tests.promises.model.things import Member
from tests.promises.model.upkeep import Upkeep


class Workspace(People, Memories, Promotions, Knowledge, Recall, Upkeep):
    def __init__(self, now, roles, readers):
        self.now = now
        self.members = {name: Member(role) for name, role in roles.items()}
        self.keys = set(readers)
        self.revoked = []
        self.team = set()
        self.rules = {"general": "seconded", "vault": "single"}
        self.restricted = {"vault"}
        self.grants = {}  # By (collection or entry, member or team).
        self.memories, self.promotions, self.entries = {}, {}, {}
        self.had = {}  # A debt by (reader, entry, version).
        self.erased = set()  # Texts that were private, whoever's they were.
        self.tombstones = []  # Each erased memory's name, audience and wordings.
        self.dropped = {}  # What the audit log still says of each memory that a sweep deleted.
        self.reached = Counter()

    def copy(self):
        return deepcopy(self, {id(self.reached): self.reached})
