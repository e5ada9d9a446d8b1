"""Taking entries out of service."""

from tests.promises.model.things import REVIEW, require


class Knowledge:
    def is_in_service(self, entry):
        return not (entry.is_disabled or entry.versions[-1].is_retracted or entry.versions[-1].expires_at <= self.now)

    def disable(self, who, name):
        self.require_right(who, name, REVIEW)
        require(not who.agent, 403)
        self._disable(name)

    def _disable(self, name):
        entry = self.entries[name]
        if not entry.is_disabled and not entry.versions[-1].is_retracted:
            entry.is_disabled = True
            entry.disablings += 1
            self._clear_sign_offs(name)

    def retract(self, who, name, number=None):
        self.require_right(who, name, REVIEW)
        require(not who.agent, 403)
        versions = self.entries[name].versions
        chosen = [each.lesson for each in (versions[number - 1 : number] if number else versions)]
        numbers = [n for n, each in enumerate(versions, 1) if each.lesson in chosen and not each.is_retracted]
        require(numbers, 409)
        for each in numbers:
            self._retract(name, each)

    def _retract(self, name, number):
        version = self.entries[name].versions[number - 1]
        version.is_retracted = True
        self.reached["retracted"] += 1
        self._clear_sign_offs(name)
        self._flag()

    def _clear_sign_offs(self, entry):
        for promotion in self.promotions.values():
            if promotion.entry == entry and promotion.is_open:
                promotion.signers = set()
