"""The road from a draft to a version."""

from tests.promises.model.things import ENVS, PROPOSE, REVIEW, TERM, Entry, Promotion, Version, require


class Promotions:
    def propose(self, who, name, target, lesson, expires_at=None, source=""):
        """The target is a collection, or an entry to change."""
        require(not source or (source in self.memories and self.memories[source].is_heard_by(who)), 404)
        self.require_right(who, target, PROPOSE)
        require(not (who.agent and source and self.status_of(self.memories[source])), 409)
        promotion = Promotion(who, target, lesson, expires_at, source=source)
        if entry := self.entries.get(target):
            require(not who.agent or self.is_in_service(entry), 409)
            promotion.collection, promotion.entry, promotion.base = entry.collection, target, len(entry.versions)
        promotion.contributors, promotion.wordings = {who.member}, {lesson.text}
        self.promotions[name] = promotion
        if who.agent and source:
            self.members[who.member].served.add(source)
        self._show(who, promotion)

    def _show(self, who, promotion):
        """A change comes with the version that it changes, and that is a delivery like any other."""
        if promotion.base and self.right(who.member, promotion.entry):
            entry = self.entries[promotion.entry]
            if not who.agent or (self.is_in_service(entry) and not entry.versions[promotion.base - 1].is_retracted):
                self._hand_over(who, promotion.entry, promotion.base)

    def right_over(self, member, promotion):
        return self.right(member, promotion.entry or promotion.collection)

    def _seen(self, who, name):
        promotion = self.promotions.get(name)
        require(promotion, 404)
        is_own = who.member == promotion.proposer.member and who.agent in ("", promotion.proposer.agent)
        reviews = not who.agent and promotion.rule and self.right_over(who.member, promotion) >= REVIEW
        require(is_own or reviews, 404)
        require(not promotion.entry or self.right(who.member, promotion.entry), 404)
        return promotion

    def edit(self, who, name, revision, text):
        promotion = self._seen(who, name)
        is_peoples = promotion.status == "in_review" or not (who.agent or promotion.is_open)
        require(not who.agent if is_peoples else who.member == promotion.proposer.member, 403)
        require(promotion.is_open and revision == promotion.revision, 409)
        self.reached["sign-offs cleared"] += bool(promotion.signers)
        promotion.lesson, promotion.signers = promotion.lesson._replace(text=text), set()
        promotion.revision += 1
        promotion.contributors.add(who.member)
        promotion.wordings.add(text)
        self._show(who, promotion)

    def submit(self, who, name, revision):
        promotion = self._seen(who, name)
        require(not who.agent, 403)
        require(who.member == promotion.proposer.member, 403)
        require(promotion.status == "draft" and revision == promotion.revision, 409)
        require(self.right_over(who.member, promotion) >= PROPOSE, 403)
        require(self.is_in_time(promotion) and self.is_current(promotion), 409)
        promotion.status, promotion.rule = "in_review", self.rules[promotion.collection]
        promotion.submitted_at = self.now
        self._show(who, promotion)

    def sign(self, who, name, revision):
        promotion = self._seen(who, name)
        require(not who.agent, 403)
        require(promotion.status == "in_review" and revision == promotion.revision, 409)
        require(any(self.counts(who.member, promotion, rule) for rule in self.rules_of(promotion)), 403)
        require(self.is_in_time(promotion) and self.is_current(promotion), 409)
        promotion.signers.add(who.member)
        self._show(who, promotion)

    def rules_of(self, promotion):
        return promotion.rule, self.rules[promotion.collection]

    def counts(self, member, promotion, rule):
        is_proposer = member == promotion.proposer.member
        is_barred = rule == "independent" and member in promotion.contributors
        return not is_barred and self.right_over(member, promotion) >= (PROPOSE if is_proposer else REVIEW)

    def is_current(self, promotion):
        return not promotion.entry or promotion.base == len(self.entries[promotion.entry].versions)

    def is_in_time(self, promotion):
        return not promotion.expires_at or promotion.expires_at > self.now

    def is_ready(self, promotion):
        has_a_reviewer = any(self.right_over(member, promotion) >= REVIEW for member in promotion.signers)
        is_signed = has_a_reviewer and all(
            sum(self.counts(member, promotion, rule) for member in promotion.signers) >= (1 if rule == "single" else 2)
            for rule in self.rules_of(promotion)
        )
        return is_signed and self.is_current(promotion) and self.is_in_time(promotion) and not self.widens(promotion)

    def widens(self, promotion):
        """That raises a blocking doubt, which nobody here answers."""
        if not promotion.base:
            return False
        held_to = self.entries[promotion.entry].versions[promotion.base - 1].lesson.applies_when
        allowed = [ENVS[line] for line in promotion.lesson.applies_when]
        return any("prod" not in ENVS[line] and not any(each <= ENVS[line] for each in allowed) for line in held_to)

    def publish_what_is_ready(self):
        """A promotion publishes at the moment when its rule is met, whatever made it so."""
        for name, promotion in sorted(self.promotions.items(), key=lambda each: each[1].submitted_at or self.now):
            if promotion.status == "in_review" and self.is_ready(promotion):
                self.reached["a new version" if promotion.entry else "published"] += 1
                promotion.status, promotion.entry = "published", promotion.entry or f"entry of {name}"
                entry = self.entries.setdefault(promotion.entry, Entry(promotion.collection, []))
                entry.versions.append(Version(promotion.lesson, promotion.expires_at or self.now + TERM, self.now))
                entry.is_disabled = False
