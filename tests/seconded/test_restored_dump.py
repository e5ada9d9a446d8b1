"""An external database is put back with PostgreSQL's own tools, and nobody tells Seconded."""

import subprocess

import httpx2

from seconded.embedded import postgres, programs, services
from seconded.instance import Instance
from tests.browser.live import workspace_with
from tests.seconded.operator import operator_of
from tests.seconded.running import Server, eventually


def test_a_web_server_on_a_new_host_applies_the_ledger_or_does_not_serve(template, tmp_path):
    external = Instance(home=tmp_path / "external", cache=Instance.from_environment().cache)
    template.copy_to(external.home)
    shared = {
        "SECONDED_DATABASE_URL": external.database_url,
        "SECONDED_REDIS_URL": external.redis_url,
        "SECONDED_SECRET_KEY": "0123456789" * 5,
        "SECONDED_SNAPSHOTS": str(tmp_path / "store"),
        "SECONDED_EMBEDDER": "off",
    }
    web = Server(tmp_path, environment=shared)
    web.arguments = ["serve", *web.arguments[1:]]

    def as_superuser(program, *arguments):
        server = [f"--host={external.sockets}", f"--username={postgres.SUPERUSER}", "--dbname=seconded"]
        subprocess.run([programs.location(external) / "bin" / program, *server, *arguments], check=True)

    with services(external), httpx2.Client(timeout=120, trust_env=False) as web.http:
        try:
            web.launch()
            eventually(lambda: "Serving" in web.log)
            with operator_of(web) as web.operator:
                admin, member = workspace_with(web, admin="admin", member="member")
            as_superuser("pg_dump", "--format=custom", f"--file={tmp_path / 'dump'}")
            admin.patch(f"/members/{admin.all('/members?q=member@')[0]['id']}", is_active=False)
            web.stop()
            as_superuser("pg_restore", "--clean", "--if-exists", "--single-transaction", tmp_path / "dump")
            web.environment["SECONDED_HOME"] = str(tmp_path / "new-home")

            no_store = {"SECONDED_SNAPSHOTS": str(tmp_path / "dump")}
            assert "has been restored" in web.run(*web.arguments, environment=no_store, check=False).stderr
            web.launch()
            eventually(lambda: "Serving" in web.log)

            member.get("/me", expect=401)
            assert admin.get("/audit/verify")["intact"]
        finally:
            web.stop()
