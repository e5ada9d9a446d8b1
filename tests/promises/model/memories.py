"""Writing, changing and erasing memories, and what is an echo."""

from dataclasses import replace

from tests.promises.model.things import IN_MIND, ONE_OFF, Lesson, Memory, Version, Who, require


class Memories:
    def status_of(self, memory):
        expired = memory.expires_at and memory.expires_at <= self.now
        return "archived" if memory.archived_at else "flagged" if memory.is_flagged else "expired" if expired else ""

    def remember(self, who, name, lesson, expires_at=None, one_off_in=None):
        """Returns the memory's name, which is another if it was known."""
        self._require_not_erased(who, lesson.text)
        expires_at = expires_at if one_off_in is None else self.now + ONE_OFF
        written = Memory(who, lesson, self.now, expires_at, one_off_in, wordings={lesson.text})
        echoed = self._echoed_by(who, written)
        name = self.twin(written) or name
        memory = self.memories.setdefault(name, written)
        memory.handled_by(who)
        if not echoed:
            self.reached["revived"] += self.status_of(memory) in ("expired", "archived")
            memory.sightings += 1
            if memory.expires_at and memory.expires_at <= (expires_at or self.now):
                memory.expires_at = expires_at
            memory.archived_at, memory.deleted_from, memory.written_at = None, None, self.now
        self.reached["not revived by an echo"] += self.status_of(memory) in ("expired", "archived")
        memory.written_from |= echoed - {name}
        self._flag()
        return name

    def _require_not_erased(self, who, text):
        audiences = {audience for _, audience, wordings in self.tombstones if text in wordings}
        is_erased = bool(who.agent and audiences & {who, Who(who.member)})
        self.reached["an erased text refused"] += is_erased
        require(not is_erased, 409)

    def _echoed_by(self, who, written):
        """What the owner was served that says this. An agent's bare echo takes on that text's limits."""
        served = self.members[who.member].served
        text = written.lesson.text
        saying_it = {name for name, each in self._documents() if name in served and each.lesson.text == text}
        once_did = {name for name, each in self.memories.items() if name in served and text in each.wordings}
        if who.agent and written.one_off_in is None:
            self._inherit(written, list(self._limits_of(who, saying_it)))
        return saying_it | once_did

    def _limits_of(self, who, echoed):
        """The lesson, the expiry and the one-off's env of each, the one that counts most first."""
        heard = [each for name, each in self.memories.items() if name in echoed and each.is_heard_by(who)]
        for each in sorted(heard, key=lambda each: each.one_off_in is None):
            yield each.lesson, each.expires_at, each.one_off_in
        newest = {
            name[0]: each
            for name, each in self._documents()
            if name in echoed and isinstance(each, Version) and not each.is_retracted
        }
        for entry, each in sorted(newest.items(), key=lambda pair: pair[1].published_at, reverse=True):
            if self.right(who.member, entry):
                yield each.lesson, self.entries[entry].versions[-1].expires_at, None

    def _inherit(self, written, limits):
        ends = [expires_at for _lesson, expires_at, _env in limits]
        if written.expires_at is None and ends and all(ends) and max(ends) > self.now - IN_MIND:
            written.expires_at = max(ends)
        for lesson, expires_at, env in limits:
            if not written.has_limits and (env is not None or lesson != Lesson(lesson.text)):
                self.reached["limits inherited"] += 1
                written.lesson, written.one_off_in = lesson, env
                written.expires_at = written.expires_at if env is None else expires_at

    def _documents(self):
        yield from self.memories.items()
        for name, entry in self.entries.items():
            yield from (((name, number), version) for number, version in enumerate(entry.versions, 1))

    def _flag(self):
        """The memories written from what is retracted, and those written from them in turn."""
        wrong = {name for name, each in self._documents() if isinstance(each, Version) and each.is_retracted}
        while wrong := {
            name for name, each in self.memories.items() if not each.is_flagged and each.written_from & wrong
        }:
            for name in wrong:
                self.reached["flagged"] += 1
                self.memories[name].is_flagged = True

    def twin(self, memory):
        """The name of the memory with the same audience, text and conditions."""
        same = [(each.audience, each.lesson, each.one_off_in) for each in (memory, *self.memories.values())]
        return next((name for name, each in zip(self.memories, same[1:], strict=True) if each == same[0]), None)

    def _own(self, who, name):
        memory = self.memories.get(name)
        require(memory and memory.is_heard_by(who), 404)
        require(who.agent in ("", memory.writer.agent), 403)
        return memory

    def reword(self, who, name, text):
        """New words are treated as if they were being written."""
        memory = self._own(who, name)
        require(not memory.archived_at, 409)
        if text != memory.lesson.text:
            self._require_not_erased(who, text)
            edited = replace(memory, lesson=memory.lesson._replace(text=text), wordings=memory.wordings | {text})
            echoed = self._echoed_by(who, edited)
            require(not self.twin(edited), 409)
            edited.sightings, edited.written_from = int(not echoed), memory.written_from | echoed
            edited.written_at = self.now
            edited.handled_by(who)
            self.memories[name] = edited
            self._flag()

    def open(self, who, name):
        memory = self._own(who, name)
        require(not memory.archived_at, 409)
        if memory.audience.agent:
            require(not who.agent, 403)
            require(not self.twin(replace(memory, is_open=True)), 409)
            memory.is_open, memory.written_at = True, self.now
            memory.handled_by(who)

    def archive(self, who, name):
        memory = self._own(who, name)
        require(not who.agent, 403)
        if not memory.archived_at:
            memory.archived_at, memory.is_put_away, memory.deleted_from = self.now, True, None

    def erase(self, who, name):
        self._own(who, name)
        self._erase(name)

    def _erase(self, name):
        memory = self.memories.pop(name)
        self.tombstones.append((name, memory.audience, memory.wordings))
        self.erased |= memory.wordings
        for promotion in self.promotions.values():
            if promotion.source == name:
                promotion.wordings -= memory.wordings
                promotion.status = "withdrawn" if promotion.is_open else promotion.status

    def nowhere(self):
        """The erased texts that nothing else has a right to hold."""
        held = [each.wordings for each in (*self.memories.values(), *self.promotions.values())]
        published = {version.lesson.text for entry in self.entries.values() for version in entry.versions}
        return self.erased.difference(published, *held)
