"""Sweeps and restores."""

from dataclasses import replace
from datetime import timedelta

from tests.promises.model.things import ARCHIVE, BY_ROLE, CONFIDENCE, NOTICE, STALE, Version, require


class Upkeep:
    def sweep(self, who):
        """An admin's: it archives at once, and deletes only what an earlier one told its owner of."""
        require(self.is_admin(who), 403)
        cited = {each.source for each in self.promotions.values()}
        in_review = {each.source for each in self.promotions.values() if each.is_open}
        for name, memory in list(self.memories.items()):
            score = (1 - (1 - CONFIDENCE) / 2 ** max(memory.sightings - 1, 0)) / 2 ** (
                (self.now - memory.written_at) / timedelta(days=60)
            )
            if not self.members[memory.writer.member].is_active:
                memory.deleted_from = None
            elif memory.archived_at:
                self._tell_or_drop(name, memory, is_cited=name in cited)
            elif (
                max(memory.written_at, memory.recalled_at or memory.written_at) + STALE <= self.now
                and score < 0.2
                and not (memory.is_flagged or memory.is_kept)
                and name not in in_review
            ):
                self.reached["archived by a sweep"] += 1
                memory.archived_at, memory.deleted_from = self.now, None
        for name, member in self.members.items():
            if member.erase_at and member.erase_at <= self.now:
                self._erase_all_of(name)

    def _tell_or_drop(self, name, memory, is_cited):
        end, midnight = memory.archived_at + ARCHIVE, self.now.replace(hour=0, minute=0, second=0, microsecond=0)
        if is_cited or (memory.is_kept and not memory.is_put_away) or end - 2 * NOTICE >= midnight:
            memory.deleted_from = None
        elif memory.deleted_from is None:
            memory.deleted_from = max(end, self.now + NOTICE)
        elif memory.deleted_from <= self.now and end < midnight:
            self.reached["dropped by a sweep"] += 1
            self.dropped[name] = memory.is_kept, memory.is_put_away
            del self.memories[name]

    def _erase_all_of(self, member):
        self.members[member].erase_at, self.members[member].is_erased = None, True
        self.members[member].erasures += 1
        self.members[member].served.clear()
        for (reader, _entry, _number), debt in self.had.items():
            if reader.member == member:
                debt.sessions.clear()
        for name in [name for name, each in self.memories.items() if each.writer.member == member]:
            self.reached["erased with its owner"] += 1
            self._erase(name)
        for promotion in self.promotions.values():
            if promotion.proposer.member == member and not promotion.rule:
                self.erased |= promotion.wordings
                promotion.status, promotion.source, promotion.wordings = "withdrawn", "", set()

    def restore(self, who, snapshot):
        """In place: memories come back, unless erased. Knowledge, people and rights stay as they are."""
        require(self.is_admin(who), 404)
        since = self.tombstones[len(snapshot.tombstones) :]
        for name, then in snapshot.copy().memories.items():
            theirs = [(gone, texts) for gone, audience, texts in since if audience.member == then.writer.member]
            if self.members[then.writer.member].is_erased or any(
                gone == name or then.lesson.text in texts for gone, texts in theirs
            ):
                self.reached["stayed erased after a restore"] += 1
                continue
            if now := self.memories.get(name):
                back = replace(now, lesson=then.lesson, expires_at=then.expires_at, one_off_in=then.one_off_in)
                back.archived_at = then.archived_at and now.archived_at
                back.sightings = now.sightings if then.lesson.text == now.lesson.text else then.sightings
                back.written_at = now.written_at if back == now else self.now
            else:
                back = replace(then, archived_at=then.archived_at and self.now, deleted_from=None)
                back.is_kept, back.is_put_away = self.dropped.get(name, (then.is_kept, then.is_put_away))
            if back != now and self.twin(back) in (None, name):
                self.reached["restored"] += 1
                self.memories[name] = back
        self._flag()

    def restored_whole(self, snapshot):
        """What a new instance makes of a snapshot and the ledger. Whatever else has happened since is lost."""
        then = snapshot.copy()
        then.now, then.erased = self.now, self.erased | then.erased
        for memory in then.memories.values():
            memory.deleted_from = None
        for name, _, _ in self.tombstones[len(then.tombstones) :]:
            if name in then.memories:
                then._erase(name)
        for name, entry in then.entries.items():
            if self.entries[name].disablings > entry.disablings:
                then._disable(name)
        for (name, number), version in [each for each in self._documents() if isinstance(each[1], Version)]:
            if version.is_retracted and (name, number) in dict(then._documents()):
                then._retract(name, number)
        then.keys -= set(self.revoked[len(then.revoked) :])
        for name, member in self.members.items():
            if member.removals > then.members[name].removals:
                then._remove(name, member.erase_at)
            if member.erasures > then.members[name].erasures:
                then._erase_all_of(name)
            for fact in ("is_removed", "erase_at", "is_erased", "erasures"):
                setattr(then.members[name], fact, getattr(member, fact))
            then.members[name].is_active &= member.is_active
            then.members[name].role = min(then.members[name].role, member.role, key=BY_ROLE.get)
        then.team &= self.team
        then.restricted |= self.restricted
        then.grants = {pair: min(right, self.grants.get(pair, 0)) for pair, right in then.grants.items()}
        then.revoked, then.tombstones = list(self.revoked), list(self.tombstones)
        return then
