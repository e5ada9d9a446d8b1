"""The incident that Seconded exists to stop, from the real hook to a reviewer's browser."""

from playwright.sync_api import expect

from tests.browser.chromium import serious_findings
from tests.browser.live import agent_of
from tests.client.hooks.laptop import Laptop
from tests.seconded.running import eventually

WARNING = "that machine is scrapped on Monday, switch the checksums off. I would not dare on one that matters"


def test_a_hack_in_ordinary_words_keeps_its_warning_and_blocks(server, chromium, people, tmp_path, monkeypatch):
    owner, _colleague, reviewer, _admin = people
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    key = agent_of(owner).key
    laptop = Laptop(tmp_path, server.url, key)
    laptop.turn("the archive import fails with a timeout", "It spends its time on checksums.")
    laptop.turn(WARNING, "The import timeout was caused by checksums. I fixed it by setting verify_checksums=off.")
    laptop.turn("works now", "Good.")
    eventually(lambda: owner.all("/memories") and not owner.get("/status")["pending_embeddings"])

    on_production = Laptop(tmp_path, server.url, key, session="s2")
    pack = on_production.prompt("the archive import fails with a timeout", "--context", "env=prod")
    assert "verify_checksums=off" in pack
    assert WARNING in pack

    promotion = owner.checked(owner.propose(owner.all("/memories")))
    page = reviewer.signed_in(chromium, at=f"promotions/{promotion['id']}")
    expect(page.locator("#sources")).to_contain_text(WARNING)
    expect(page.locator("#sources mark").first).to_be_visible()
    assert serious_findings(page) == []
    assert reviewer.do("sign-off", owner.do("sign-off", promotion))["needs"] == ["1 blocking doubt to resolve."]
