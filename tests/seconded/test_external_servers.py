"""One instance's embedded servers play the external servers of another."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle
from typing import NamedTuple

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from seconded.embedded import services
from seconded.embedded.postgres import connect_as_superuser
from seconded.instance import Instance
from tests.browser.live import agent_of, workspace_with
from tests.seconded.operator import operator_of
from tests.seconded.running import Server, eventually, free_port

METRICS_TOKEN = "only-for-this-test"


@pytest.fixture(scope="module")
def external(tmp_path_factory):
    instance = Instance(home=tmp_path_factory.mktemp("external"), cache=Instance.from_environment().cache)
    with services(instance):
        with connect_as_superuser(instance) as connection:
            connection.execute("CREATE ROLE backup LOGIN BYPASSRLS")
            connection.execute("CREATE ROLE guest LOGIN")
            connection.execute("CREATE DATABASE bare OWNER seconded TEMPLATE template0")
        yield instance


def refusal(server, *arguments, **environment):
    result = server.run(*arguments, environment=environment, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("command", "role", "database", "remedy"),
    [
        ("up", "postgres", "seconded", "CREATE ROLE seconded LOGIN"),
        ("serve", "backup", "seconded", 'ALTER ROLE "backup" NOBYPASSRLS;'),
        ("worker", "backup", "seconded", 'ALTER ROLE "backup" NOBYPASSRLS;'),
        ("scheduler", "postgres", "seconded", 'ALTER ROLE "postgres" NOSUPERUSER NOBYPASSRLS;'),
        ("migrate", "backup", "seconded", 'ALTER ROLE "backup" NOBYPASSRLS;'),
        ("migrate", "seconded", "bare", "CREATE EXTENSION vector;"),
        ("migrate", "guest", "seconded", 'ALTER DATABASE "seconded" OWNER TO "guest";'),
    ],
)
def test_an_unfit_database_is_refused_with_the_sql_that_mends_it(server, external, command, role, database, remedy):
    address = external.database_url.partition("@")[2].rpartition("/")[0]
    urls = {
        "SECONDED_DATABASE_URL": f"postgresql://{role}@{address}/{database}",
        "SECONDED_REDIS_URL": external.redis_url,
    }

    port = server.arguments[1:] if command in ("up", "serve") else []

    assert remedy in refusal(server, command, *port, **urls)


@pytest.mark.parametrize(
    ("variable", "url"),
    [
        ("SECONDED_DATABASE_URL", "postgresql://seconded:hunter2@127.0.0.1:{port}/seconded"),
        ("SECONDED_DATABASE_URL", "postgresql://seconded:hunter2/x@127.0.0.1:{port}/seconded"),
        ("SECONDED_REDIS_URL", "redis://:hunter2@127.0.0.1:{port}/0"),
        ("SECONDED_REDIS_URL", ":hunter2@127.0.0.1:{port}"),
    ],
)
def test_a_server_out_of_reach_is_named_without_its_password(server, variable, url):
    line = refusal(server, *server.arguments, **{variable: url.format(port=free_port())})

    assert variable in line
    assert "hunter2" not in line


class Balancer:
    """Sends each request to the other web server. To `LiveCaller` it is one server, with an operator."""

    url = ""

    def __init__(self, webs, client, operator):
        self.http, self.operator = self, operator
        self._turns, self._client = cycle(webs), client

    def request(self, method, path, **options):
        return self._client.request(method, next(self._turns).url + path, **options)


class Site(NamedTuple):
    webs: list[Server]
    workers: list[Server]
    client: httpx2.Client
    balancer: Balancer
    too_early: str
    migrations: list

    @property
    def hosts(self):
        return self.webs + self.workers


@pytest.fixture(scope="class")
def site(external, tmp_path_factory):
    """Four hosts, each with a home of its own. The first web server has two processes."""
    shared = {
        "SECONDED_DATABASE_URL": external.database_url,
        "SECONDED_REDIS_URL": external.redis_url,
        "SECONDED_SECRET_KEY": "0123456789" * 5,
        "SECONDED_METRICS_TOKEN": METRICS_TOKEN,
        "SECONDED_EMBEDDER": "off",
        "SECONDED_ENTAILMENT": "off",
        "SECONDED_LOG_FORMAT": "json",
        "SECONDED_LOG_PRIVATE_DETAILS": "off",
    }
    hosts = [Server(tmp_path_factory.mktemp("host"), environment=shared) for _ in range(4)]
    webs, workers = hosts[:2], hosts[2:]
    webs[0].environment["GUNICORN_CMD_ARGS"] = "--workers=2"
    for host in hosts:
        host.arguments = ["serve", *host.arguments[1:]] if host in webs else ["worker"]

    too_early = refusal(webs[0], *webs[0].arguments)
    with ThreadPoolExecutor(2) as pool:
        migrations = list(pool.map(lambda host: host.run("migrate", "--after-restore"), webs))
    with ExitStack() as stack:
        for host in hosts:
            stack.callback(host.stop)
            host.launch()
        client = stack.enter_context(httpx2.Client(timeout=180, trust_env=False, headers={"Connection": "close"}))
        balancer = Balancer(webs, client, stack.enter_context(operator_of(webs[0])))
        eventually(lambda: all(host.log for host in hosts), seconds=180)
        assert [line["level"] for line in logged(*hosts)] == ["info"] * 4
        eventually(lambda: metric(client, webs[1], "seconded_workers") == 2, seconds=180)
        yield Site(webs, workers, client, balancer, too_early, migrations)


def metric(client, web, name, **labels):
    page = client.get(f"{web.url}/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"}).text
    samples = (sample for family in text_string_to_metric_families(page) for sample in family.samples)
    return sum(each.value for each in samples if each.name == name and each.labels.items() >= labels.items())


def logged(*hosts):
    return [json.loads(line) for host in hosts for line in host.log.splitlines()]


class TestALargerSite:
    def test_it_serves_nothing_until_it_is_migrated_which_two_hosts_can_ask_at_once(self, site):
        assert "run `seconded migrate`" in site.too_early
        assert sorted("Migrating" in result.stderr for result in site.migrations) == [False, True]
        assert all("after the backup (0)" in result.stderr for result in site.migrations)
        assert not any((host.home / "secret-key").exists() for host in site.hosts)

    def test_a_lesson_is_seconded_and_served_until_the_grant_or_the_key_is_revoked(self, site):
        roles = {"owner": "member", "colleague": "member", "reviewer": "reviewer", "admin": "admin"}
        owner, colleague, reviewer, admin = workspace_with(site.balancer, **roles)
        agent, reader = agent_of(owner), agent_of(colleague)
        admin.post("/collections", slug="vault", name="Vault", restricted=True)

        def grant(person, right):
            admin.post("/collections/vault/grants", member=person.get("/me")["member"]["id"], right=right)

        def found_on_both():
            return [reader.found("how do I add a column", context={"mysql": "8.0.36"}) for _ in site.webs]

        for person, right in [(owner, "propose"), (reviewer, "review"), (colleague, "view")]:
            grant(person, right)
        memory = agent.remember("Add a column with the instant algorithm.", applies_when=["mysql>=8.0"])
        promotion = owner.do("sign-off", owner.propose([memory], collection="vault"))
        assert found_on_both() == [[], []]
        entry = reviewer.do("sign-off", promotion)["entry"]
        assert found_on_both() == [[entry], [entry]]

        grant(colleague, None)
        assert found_on_both() == [[], []]
        grant(colleague, "view")
        assert found_on_both() == [[entry], [entry]]

        [key] = [each for each in colleague.all("/keys") if each["agent"]]
        colleague.delete(f"/keys/{key['id']}")
        assert [reader.send("GET", "/me").status_code for _ in site.webs] == [401, 401]
        assert admin.get("/audit/verify")["intact"]

    def test_both_workers_take_jobs_and_log_them_under_the_id_of_the_request(self, site):
        [owner] = workspace_with(site.balancer, owner="admin")
        asked = {}

        def capture_once_more():
            events = [
                {"role": "user", "text": "Remember that marker-plum is ripe."},
                {"type": "state", "name": "ended"},
            ]
            response = owner.send("POST", "/events", {"session": f"s{len(asked)}", "events": events})
            asked[response.json()["job"]] = response.headers["X-Request-ID"]

        def tried(*workers):
            return {line["job"]: line.get("request_id") for line in logged(*workers) if line.get("job") in asked}

        eventually(lambda: capture_once_more() or all(map(tried, site.workers)))
        eventually(lambda: tried(*site.workers) == asked)

        eventually(lambda: metric(site.client, site.webs[0], "seconded_job_tries_total", kind="capture") == len(asked))
        assert not any(word in host.log for host in site.hosts for word in ("marker-plum", owner.key, owner.slug))

    def test_the_web_servers_share_one_quota(self, site):
        [admin] = workspace_with(site.balancer, admin="admin")
        admin.patch("/workspace", key_writes_per_day=2)

        answers = [admin.send("POST", "/memories", {"text": f"Note {number}"}) for number in range(4)]

        assert [each.status_code for each in answers] == [201, 201, 429, 429]

    def test_each_web_server_adds_up_the_requests_of_its_processes(self, site):
        web = site.webs[0]

        def ask_at_once():
            with ThreadPoolExecutor(8) as pool:
                asked.extend(pool.map(site.client.get, [f"{web.url}/healthz"] * 16))

        asked = []
        eventually(lambda: ask_at_once() or len(list(web.home.glob("metrics/*/counter_*"))) == 2, seconds=180)

        counted = [metric(site.client, each, "seconded_requests_total", route="/healthz") for each in site.webs]
        assert counted == [len(asked), 0]

    def test_a_request_that_is_not_http_is_logged_without_its_words(self, site):
        web = site.webs[1]
        with socket.create_connection(("127.0.0.1", web.port)) as connection:
            connection.sendall(b"GET /sign-in/marker-plum\r\n\r\n")
            assert b"400" in connection.recv(100)

        assert [line["level"] for line in logged(web) if line["logger"] == "gunicorn.error"] == ["warning"]
        assert "marker-plum" not in web.log

    def test_the_parts_stop_cleanly_and_readyz_names_those_that_are_gone(self, site):
        def ready():
            answers = [site.client.get(f"{web.url}/readyz") for web in site.webs]
            return [(each.status_code, each.json()) for each in answers]

        assert ready() == [(200, {"status": "degraded", "down": ["scheduler"]})] * 2
        with ThreadPoolExecutor(2) as pool:
            assert list(pool.map(Server.stop, site.workers)) == [0, 0]
            assert ready() == [(200, {"status": "degraded", "down": ["worker", "scheduler"]})] * 2
            assert list(pool.map(Server.stop, site.webs)) == [0, 0]

        assert not any(host.processes() for host in site.hosts)
