import subprocess
import sys
from pathlib import Path

from seconded.cli import SERVER_COMMANDS
from seconded_client.cli import cli as client

ROOT = Path(__file__).parents[2]


def test_one_help_page_lists_the_server_and_the_client(server):
    page = server.run("--help").stdout

    listed = {line.split()[0] for line in page.partition("Commands:\n")[2].splitlines()}
    assert listed >= {"up", "doctor", "admin", "login", "remember", "recall"}
    assert not server.home.exists()


def test_no_server_command_hides_one_of_the_clients_but_the_doctor_which_includes_it():
    assert SERVER_COMMANDS.keys() & client.commands.keys() == {"doctor"}


def test_a_client_command_loads_nothing_of_the_server(server):
    result = server.run("recall", "--help", environment={"PYTHONPROFILEIMPORTTIME": "1"})

    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"django", "celery", "rattler", "psycopg"}
    assert not server.home.exists()


def test_an_admin_command_says_in_one_line_that_nothing_is_running(server):
    result = server.run("admin", "workspace", "create", "dba", check=False)

    [line] = result.stderr.splitlines()
    assert "start it with `seconded up`" in line
    assert result.returncode == 1


def test_the_doctor_gives_a_remedy_for_each_thing_that_is_down(server):
    result = server.run("doctor", check=False)

    wrong = {line.split()[1]: line for line in result.stdout.splitlines() if line.startswith("WRONG")}
    assert wrong.keys() >= {"database", "redis"}
    assert all("`seconded up`" in line for line in wrong.values())
    assert result.returncode == 1


def test_manage_py_works_on_the_same_instance(server):
    command = [sys.executable, ROOT / "manage.py", "diffsettings"]

    settings = subprocess.check_output(command, env=server.environment, text=True)

    assert (server.home / "secret-key").read_text().strip() in settings


def test_nothing_is_imported_from_the_folder_that_a_command_is_run_in(server, tmp_path):
    script = "import django, sys; django.setup(); print(sys.path)"
    environment = server.environment | {"DJANGO_SETTINGS_MODULE": "seconded.settings"}

    path = subprocess.check_output([sys.executable, "-P", "-c", script], cwd=tmp_path, env=environment, text=True)

    assert "site-packages" in path
    assert str(tmp_path) not in path
