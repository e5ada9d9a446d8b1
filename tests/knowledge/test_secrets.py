"""A secret that is found in a version after it was signed."""

import shutil
from pathlib import Path

import pytest

from governance.models import UpkeepPolicy
from governance.sweeps.secrets import patterns_digest
from knowledge.models import Version
from seconded_client import masking
from tests.cast import open_doubts

pytestmark = pytest.mark.usefixtures("no_embedder")

SIGNED = "Connect with password=FAKEpass123 from the bastion."
MASKED = "Connect with password=[secret] from the bastion."


@pytest.fixture
def entry(cast, colleagues_agent, monkeypatch):
    """Published and served by a release that did not know the pattern, and then swept by one that does."""
    with monkeypatch.context() as older:
        older.setattr("seconded_client.masking.secrets_in", lambda text: [])
        entry = cast.publish(SIGNED)
        receipt = colleagues_agent.recall("bastion")["receipt"]
    colleagues_agent.post("/outcomes", receipt=receipt, item=entry, result="failed")
    UpkeepPolicy.objects.update(masked_with="older patterns")
    cast.sweep()
    return entry


def re_review(reviewer):
    [promotion] = reviewer.all("/promotions?status=in_review")
    return reviewer.read(promotion)


def test_it_leaves_service_until_people_have_signed_the_masked_text(entry, author, reviewer, colleagues_agent):
    promotion = re_review(reviewer)
    assert (promotion["re_review"], promotion["body"]) == ("secret_found", MASKED)
    assert reviewer.notices() == ["review_needed"]
    assert colleagues_agent.found("bastion") == []

    for doubt in open_doubts(promotion, "secret"):
        reviewer.do(f"doubts/{doubt['id']}/resolve", promotion, comment="It has been changed.")
    author.do("sign-off", promotion)
    reviewer.do("sign-off", promotion)
    reviewer.post(f"/knowledge/{entry}/retract", reason="It held a secret.", version=1)

    pack = colleagues_agent.recall("bastion")
    assert [pack["corrections"][0]["title"], pack["items"][0]["text"]] == [MASKED, MASKED]
    assert Version.objects.get(number=1).body == SIGNED


def test_people_read_it_masked(cast, entry, reviewer, colleague):
    [receipt], promotion = colleague.all("/receipts"), re_review(reviewer)
    paths = ["/knowledge", f"/knowledge/{entry}", f"/knowledge/{entry}/versions", f"/receipts/{receipt['id']}"]
    pages = [f"knowledge/{entry}", f"promotions/{promotion['id']}"]

    shown = [str(reviewer.get(path)) for path in paths] + [reviewer.browser().get(cast.page(p)).text for p in pages]

    assert [(MASKED in each, "FAKEpass" in each) for each in shown] == [(True, False)] * 6
    assert reviewer.get(f"/knowledge/{entry}")["outcomes"]["failed"] == 1


def test_asking_for_it_back_cannot_publish_the_secret_again(entry, reviewer):
    reviewer.do("reject", re_review(reviewer), comment="Not now.")

    assert reviewer.post(f"/knowledge/{entry}/enable")["body"] == MASKED


def test_a_change_to_any_file_of_the_masking_rules_has_stored_text_masked_again(tmp_path, monkeypatch):
    release = shutil.copytree(Path(masking.__file__).parent, tmp_path / "masking")
    monkeypatch.setattr(masking, "__file__", str(release / "__init__.py"))
    digests, sources = {patterns_digest.__wrapped__()}, list(release.glob("*.py"))

    for source in sources:
        source.write_bytes(source.read_bytes() + b"# Changed.\n")
        digests.add(patterns_digest.__wrapped__())

    assert len(digests) == len(sources) + 1 > 2
