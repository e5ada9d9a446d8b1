"""The pages for sweeps, snapshots, jobs and webhooks, without a browser."""

import pytest

from tests.cast import run_jobs
from tests.pages.test_console import text_of

pytestmark = pytest.mark.usefixtures("no_embedder")


@pytest.fixture
def press(cast, admin):
    """Posts a form that starts a job, and returns the job's path and its page once a worker has been."""

    def press(path, **form):
        browser = admin.browser()
        job = browser.post(path, form)["Location"]
        assert "<progress" in text_of(browser.get(f"{job}/progress"))
        run_jobs(cast.workspace)
        return job.rpartition("/")[2], text_of(browser.get(job))

    return press


def test_upkeep_is_for_admins(cast, reviewer):
    browser = reviewer.browser()

    for page in ("upkeep/sweeps", "upkeep/snapshots", "upkeep/jobs", "upkeep/webhooks"):
        assert browser.get(cast.page(page)).status_code == browser.post(cast.page(page)).status_code == 403


def test_part_of_a_preview_is_run_and_its_owner_undoes_it(cast, author, agent, press, later):
    agent.remember("kiln hiccup")
    later(days=100)
    for text in ("Enable the query cache", "Do not enable the query cache"):
        agent.remember(text)
    admin_page, owner = cast.page("upkeep/sweeps"), author.browser()

    preview, page = press(admin_page)
    assert 'value="compare_memories" checked' in page
    assert "planned" in text_of(owner.get(cast.page("memories/tidying")))
    press(f"{admin_page}/{preview}/run", rule="archive_stale_memories")
    assert author.all("/pairs") == []

    [change] = author.all("/changes?state=done")
    assert "Undo" in text_of(owner.get(cast.page("memories/tidying")))
    owner.post(cast.page(f"changes/{change['id']}/undo"))
    assert agent.found("kiln")


def test_a_pair_is_shown_with_its_differences_and_decided(cast, author, agent):
    _wrong, right = agent.remember("Enable the query cache"), agent.remember("Do not enable the query cache")
    cast.sweep()
    browser = author.browser()

    assert "<mark>Do not enable</mark> the query cache" in text_of(browser.get(cast.page("memories/tidying")))
    browser.post(cast.page(f"pairs/{author.all('/pairs')[0]['id']}"), {"keep": right["id"]})

    [archived] = author.all("/memories?status=archived")
    browser.post(cast.page(f"memories/{archived['id']}/archive"))
    assert len(author.all("/memories")) == 2


def test_a_restore_is_previewed_before_it_is_confirmed(cast, admin, author, press):
    memory = author.remember("kiln listens on 7412")
    assert "read back and verified" in press(cast.page("upkeep/snapshots"))[1]
    author.patch(f"/memories/{memory['id']}", text="Something else.")
    path = cast.page(f"upkeep/snapshots/{admin.get('/snapshots/latest')['id']}/restore")

    assert "Restore the snapshot of" in press(path)[1]
    assert author.found("kiln") == []
    assert "Changed memories put back" in press(path, confirm="")[1]
    assert author.found("kiln") == [memory["id"]]


def test_a_failed_job_waits_with_a_retry_button(cast, admin, press, settings):
    snapshot = cast.snapshot()
    path = settings.SECONDED_HOME / "snapshots" / str(cast.workspace.pk) / admin.get("/snapshots/latest")["name"]
    away = path.rename(path.with_suffix(".away"))
    job, _page = press(cast.page(f"upkeep/snapshots/{snapshot}/verify"))
    assert f"jobs/{job}/retry" in text_of(admin.browser().get(cast.page("upkeep/jobs")))

    away.rename(path)

    assert "The snapshot is sound" in press(cast.page(f"jobs/{job}/retry"))[1]


def test_a_webhooks_secret_is_shown_once(cast, admin):
    browser, page = admin.browser(), cast.page("upkeep/webhooks")

    assert "whsec_" in text_of(browser.post(page, {"format": "standard", "url": "https://hooks.test/a"}))
    assert "whsec_" not in text_of(browser.get(page))
    assert "private" in text_of(browser.post(page, {"format": "slack", "url": "https://127.0.0.1/a"}))

    browser.post(f"{page}/{admin.all('/webhooks')[0]['id']}", {"button": "off"})
    assert [each["active"] for each in admin.all("/webhooks")] == [False]
