"""What people, agents and time can do to a workspace. Most moves are ones that should work, and some should not."""

from datetime import timedelta
from functools import partial

from tests.promises.model.things import (
    BY_ROLE,
    CONFIDENCE,
    MANAGE,
    NOTHING,
    PROPOSE,
    REVIEW,
    RIGHTS,
    TEAM,
    VIEW,
    Lesson,
    Who,
    require,
)
from tests.promises.stage import READERS, ROLES, SUBJECT, Snapshot

WEIGHTS = {}
CONDITIONS = [((), ())] * 3 + [(("env=test",), ()), (("env=test|staging",), ()), ((), ("env=prod",))]


def move(weight):
    def register(method):
        WEIGHTS[method.__name__] = weight
        return method

    return register


class Moves:
    def __init__(self, stage, dice, texts):
        """`texts` is all that has been written in any workspace."""
        self.stage, self.dice, self.texts = stage, dice, texts
        self.model, self.ids = stage.model, stage.ids

    def chance(self, share):
        return self.dice.random() < share

    def pick(self, options, fit=lambda _: True):
        """Mostly one that fits, and sometimes any."""
        options = list(options)
        fitting = [each for each in options if fit(each)]
        return self.dice.choice(fitting if fitting and self.chance(0.85) else options)

    def someone(self, fit=lambda _: True):
        return self.pick(READERS, lambda who: self.model.is_let_in(who) and fit(who))

    def person_with(self, right, target):
        return self.someone(lambda who: not who.agent and self.model.right(who.member, target) >= right)

    def an_admin(self):
        return self.someone(self.model.is_admin)

    def new_text(self):
        """Its words are no other text's, so that nothing is taken for an echo, a duplicate or a conflict by chance."""
        self.dice.seed(f"{self.dice.random()} {len(self.texts)}")
        words = ["".join(self.dice.choices("bcdfghjkmnpqrtvwxz", k=8)) for _ in range(4)]
        self.texts.append(" ".join([SUBJECT, *words]))
        return self.texts[-1]

    def new_lesson(self):
        return Lesson(self.new_text(), *self.dice.choice(CONDITIONS))

    def new_name(self, kind):
        return f"{kind} {len(self.ids)}"

    def expiry(self):
        return self.stage.clock.now + timedelta(days=self.dice.choice([2, 20])) if self.chance(0.3) else None

    def ask(self, who, act, *arguments):
        return partial(self.stage.ask, who, partial(act, who, *arguments))

    def path(self, target):
        return f"/knowledge/{self.ids[target]}" if target in self.ids else f"/collections/{target}"

    # Memories

    def write(self, who, lesson, expires_at=None, one_off_in=None):
        name = self.new_name("memory")
        body = {**fields(lesson, "text", expires_at), "layer": "episodic", "confidence": CONFIDENCE}
        body["session"] = f"sitting {self.stage.clock.now}"
        if one_off_in is not None:
            body |= {"temporary": True, "context": {"env": one_off_in} if one_off_in else {}}
        if memory := self.ask(who, self.model.remember, name, lesson, expires_at, one_off_in)(
            "POST", "/memories", **body
        ):
            name = self.stage.outcome
            assert self.ids.setdefault(name, memory["id"]) == memory["id"]
            assert self.stage.name_of(memory["id"]) == name

    @move(9)
    def remember(self):
        self.write(self.someone(), self.new_lesson(), self.expiry())

    @move(2)
    def remember_a_one_off(self):
        self.write(self.someone(), Lesson(self.new_text()), one_off_in=self.dice.choice(["", "test"]))

    @move(5)
    def remember_again(self):
        """A lesson that is known already: their own, another's, or the team's."""
        known = [(each.writer, each.lesson) for each in self.model.memories.values()]
        known += [(who, self.model.entries[name].versions[number - 1].lesson) for who, name, number in self.model.had]
        if known:
            writer, lesson = self.dice.choice(known)
            self.write(
                self.someone(lambda who: who.member == writer.member),
                Lesson(lesson.text) if self.chance(0.3) else lesson,
            )

    def a_memory(self, fit=lambda _: True):
        """With someone who is likely to be able to change it."""
        if not self.model.memories:
            self.write(self.dice.choice([who for who in READERS if self.model.is_let_in(who)]), self.new_lesson())
        name = self.pick(self.model.memories, lambda name: fit(self.model.memories[name]))
        return self.someone(self.model.memories[name].is_heard_by), name

    @move(3)
    def reword(self):
        """To something new, or to what the team says, or to what was erased."""
        who, name = self.a_memory(lambda memory: memory.writer.agent)
        had = [self.model.entries[entry].versions[number - 1].lesson.text for _, entry, number in self.model.had]
        texts = self.dice.choice([[], had, sorted(self.model.erased)])
        text = self.dice.choice(texts) if texts else self.new_text()
        self.ask(who, self.model.reword, name, text)("PATCH", f"/memories/{self.ids[name]}", text=text)

    @move(2)
    def open_a_memory(self):
        who, name = self.a_memory(lambda memory: not memory.is_open)
        self.ask(who, self.model.open, name)("PATCH", f"/memories/{self.ids[name]}", open=True)

    @move(2)
    def archive(self):
        who, name = self.a_memory()
        self.ask(who, self.model.archive, name)("POST", f"/memories/{self.ids[name]}/archive")

    @move(4)
    def erase(self):
        who, name = self.a_memory()
        memory = self.model.memories[name]
        erased = self.ask(who, self.model.erase, name)("DELETE", f"/memories/{self.ids[name]}") is not None
        if erased and self.chance(0.5):
            lesson = memory.lesson._replace(text=self.dice.choice(sorted(memory.wordings)))
            self.write(self.someone(lambda each: each.member == who.member and each.agent), lesson)

    # Promotions

    def open_promotion(self, who, target, lesson, source=""):
        name, expires_at = self.new_name("promotion"), self.expiry()
        body = fields(lesson, "body", expires_at) | {"title": SUBJECT}
        if source:
            body = {"memories": [self.ids[source]]}
            expires_at = None
        if entry := self.model.entries.get(target):
            body |= {"entry": self.ids[target], "base_version": len(entry.versions)}
        else:
            body |= {"collection": target}
        opened = self.ask(who, self.model.propose, name, target, lesson, expires_at, source)(
            "POST", "/promotions", **body
        )
        if opened:
            self.ids[name] = opened["id"]
            for _ in range(self.dice.choice([0, 1, 2, 3, 3, 3, 3])):
                if self.model.promotions[name].is_open:
                    self.push(name)

    def a_collection(self, who):
        return self.pick(self.model.rules, lambda slug: self.model.right(who.member, slug) >= PROPOSE)

    @move(5)
    def propose(self):
        who = self.someone()
        self.open_promotion(who, self.a_collection(who), self.new_lesson())

    @move(4)
    def promote(self):
        """A plain memory, whose lesson is new to the team. Any other raises doubts, and the model has none."""
        who, name = self.a_memory()
        memory = self.model.memories[name]
        is_new = not any(
            each.source == name or memory.wordings & each.wordings for each in self.model.promotions.values()
        )
        if is_new and not memory.expires_at and not self.model.status_of(memory):
            self.open_promotion(who, self.a_collection(who), memory.lesson, source=name)

    @move(3)
    def propose_a_change(self):
        if self.model.entries:
            entry = self.pick(self.model.entries)
            self.open_promotion(self.person_with(PROPOSE, entry), entry, self.new_lesson())

    def a_promotion(self, fit=lambda _: True):
        promotions = self.model.promotions
        return promotions and self.pick(promotions, lambda name: promotions[name].is_open and fit(promotions[name]))

    def revision(self, name):
        return self.model.promotions[name].revision - self.chance(0.05)

    def push(self, name):
        promotion, revision = self.model.promotions[name], self.revision(name)
        if promotion.status == "draft":
            who, act, verb = self.someone(Who(promotion.proposer.member).__eq__), self.model.submit, "submit"
        else:
            rule = self.model.rules[promotion.collection]
            wanted = [Who(each) for each in ROLES if self.model.counts(each, promotion, rule)]
            who = self.someone(lambda who: who in wanted and who.member not in promotion.signers)
            act, verb = self.model.sign, "sign-off"
        self.ask(who, act, name, revision)("POST", f"/promotions/{self.ids[name]}/{verb}", revision=revision)

    @move(8)
    def submit_or_sign(self):
        if name := self.a_promotion():
            self.push(name)

    @move(3)
    def edit(self):
        if name := self.a_promotion(lambda promotion: promotion.signers or promotion.rule):
            if not self.model.promotions[name].signers:
                self.push(name)
            promotion, revision, text = self.model.promotions[name], self.revision(name), self.new_text()
            who = self.someone(lambda who: who.member in (promotion.proposer.member, "reviewer"))
            path = f"/promotions/{self.ids[name]}"
            if self.ask(who, self.model.edit, name, revision, text)("PATCH", path, revision=revision, body=text):
                self.push(name)

    # Knowledge

    @move(4)
    def retract(self):
        if entries := self.model.entries:
            name = self.pick(entries, lambda name: self.model.is_in_service(entries[name]))
            number = self.dice.choice([None, *range(1, len(entries[name].versions) + 1)])
            body = {"reason": "It was wrong."} | ({"version": number} if number else {})
            self.ask(self.person_with(REVIEW, name), self.model.retract, name, number)(
                "POST", f"{self.path(name)}/retract", **body
            )

    @move(1)
    def disable(self):
        if self.model.entries:
            name = self.pick(self.model.entries)
            self.ask(self.person_with(REVIEW, name), self.model.disable, name)("POST", f"{self.path(name)}/disable")

    # Rights

    def set_grant(self, target, holder, right):
        who = self.person_with(MANAGE, target) if self.chance(0.3) else self.an_admin()
        body = {"team" if holder == TEAM else "member": self.ids[holder], "right": RIGHTS[right]}
        self.ask(who, self.model.grant, target, holder, right)("POST", f"{self.path(target)}/grants", **body)

    @move(7)
    def grant(self):
        target = self.pick(["vault", *self.model.rules, *list(self.model.entries)[-2:]])
        self.set_grant(target, self.pick([*ROLES, TEAM, TEAM]), self.dice.randint(VIEW, MANAGE))

    @move(3)
    def revoke(self):
        if granted := [pair for pair, right in self.model.grants.items() if right]:
            self.set_grant(*self.pick(granted), NOTHING)

    @move(4)
    def restrict_or_change_the_rule(self):
        slug = self.pick(self.model.rules)
        restricted, rule = slug in self.model.restricted, self.model.rules[slug]
        if self.chance(0.6):
            restricted = not restricted
        else:
            rule = self.pick(["single", "seconded", "seconded", "independent"])
        change = self.ask(self.an_admin(), self.model.change_collection, slug, restricted, rule)
        change("PATCH", self.path(slug), restricted=restricted, rule=rule)

    @move(3)
    def change_the_team(self):
        members = self.dice.sample(list(ROLES), self.dice.randint(0, 3))
        change = self.ask(self.an_admin(), self.model.set_team, members)
        change("PATCH", f"/teams/{self.ids[TEAM]}", members=[self.ids[name] for name in members])

    def change_member(self, name, role, is_active):
        change = self.ask(self.an_admin(), self.model.change_member, name, role, is_active)
        if (
            change("PATCH", f"/members/{self.ids[name]}", role=role, is_active=is_active)
            and role == "admin"
            and is_active
        ):
            self.stage.issue_key(Who(name))  # An old key gains no scope.

    @move(2)
    def change_a_role(self):
        name = self.pick(ROLES)
        self.change_member(name, self.pick(BY_ROLE), self.model.members[name].is_active)

    @move(1)
    def suspend(self):
        name = self.pick(ROLES)
        self.change_member(name, self.model.members[name].role, is_active=False)

    @move(1)
    def remove(self):
        name = self.pick(ROLES)
        # In a restricted collection an admin may be asked for a successor, and the model does not know who owns what.
        who = Who(name) if self.model.restricted else self.an_admin()
        self.ask(who, self.model.remove, name)("POST", f"/members/{self.ids[name]}/remove")

    @move(1)
    def revoke_a_key(self):
        holder = self.someone(lambda who: who.agent)
        if holder.agent:
            self.ask(self.an_admin(), self.model.revoke_key, holder)("DELETE", f"/keys/{self.ids[holder]}")

    @move(5)
    def let_someone_back(self):
        name = self.pick(ROLES, lambda name: not self.model.members[name].is_active)
        member = self.model.members[name]
        if member.is_removed:
            email = self.stage.callers[Who(name)].member.user.email
            self.ask(self.an_admin(), self.model.take_back, name, member.role)(
                "POST", "/members", email=email, role=member.role
            )
        else:
            self.change_member(name, member.role, is_active=True)
        for who in READERS:
            if who not in self.model.keys and self.model.members[who.member].is_active:
                self.stage.check_recall(who)  # With the old key.
                self.stage.issue_key(who)

    # Time and upkeep

    @move(4)
    def reach_the_next_expiry(self):
        """Recall a moment before it, and at that very moment. No worker runs."""
        clock = self.stage.clock
        ends = [(each.expires_at, name) for name, each in self.model.memories.items() if each.expires_at]
        ends += [(each.versions[-1].expires_at, name) for name, each in self.model.entries.items()]
        if coming := [(end, name) for end, name in ends if end > clock.now + timedelta(seconds=1)]:
            end, name = min(coming)
            who = self.someone(lambda who: name in self.model.pack(who).items)
            self.model.reached[f"an expired {name.split()[0]}"] += name in self.model.pack(who).items
            for moment in (end - clock.TICK, end):
                clock.move_to(moment)
                self.stage.check_recall(who)

    @move(3)
    def sweep(self):
        self.stage.clock.tick(timedelta(days=self.dice.choice([0, 1, 35, 100, 100, 370])))
        who = self.an_admin()
        if job := self.ask(who, self.model.sweep)("POST", "/sweeps", preview=False):
            self.stage.finish(who, job)

    @move(3)
    def snapshot(self):
        who = self.an_admin()
        if job := self.stage.ask(who, lambda: require(self.model.is_admin(who), 403), "POST", "/snapshots"):
            self.stage.snapshots.append(
                Snapshot(
                    self.stage.finish(who, job)["snapshot"], self.model.copy(), dict(self.stage.callers), dict(self.ids)
                )
            )

    @move(4)
    def restore(self):
        if not self.stage.snapshots:
            return self.snapshot()
        who, snapshot = self.an_admin(), self.pick(self.stage.snapshots)
        if job := self.ask(who, self.model.restore, snapshot.model)(
            "POST", f"/snapshots/{snapshot.id}/restore", preview=False
        ):
            self.stage.finish(who, job)
            self.stage.check_erased(
                self.model.nowhere() & set().union(*(m.wordings for m in snapshot.model.memories.values()))
            )
        return None

    @move(1)
    def lose_the_database(self):
        if self.stage.snapshots:
            snapshot = self.pick(self.stage.snapshots)
            expected = self.model.restored_whole(snapshot.model)
            if any(expected.is_let_in(who) and expected.is_admin(who) for who in READERS):
                self.model.reached["restored whole"] += 1
                self.stage.move_to_a_new_instance(snapshot, expected)
                self.stage.check_erased(expected.nowhere())


def fields(lesson, text_as, expires_at):
    body = {text_as: lesson.text, "applies_when": lesson.applies_when, "not_when": lesson.not_when}
    return body | ({"expires_at": expires_at.isoformat()} if expires_at else {})
