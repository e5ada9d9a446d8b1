import subprocess
import sys

from seconded.commands.processes import GUNICORN_DEFAULTS

STOPPED_WHILE_LOADING = """
import os, signal, time
import django

django.setup()
from search import embedder_status

def preload():
    os.kill(os.getppid(), signal.SIGTERM)
    time.sleep(2)
    print("loaded", flush=True)

embedder_status.preload = preload
from seconded.wsgi import application
"""


def test_a_web_server_that_is_stopped_lets_the_model_finish_loading(server, tmp_path):
    (tmp_path / "slow.py").write_text(STOPPED_WHILE_LOADING)
    command = [sys.executable, "-m", "gunicorn", "--bind=127.0.0.1:0", "--no-control-socket", "slow:application"]
    settings = {"DJANGO_SETTINGS_MODULE": "seconded.settings", "GUNICORN_CMD_ARGS": GUNICORN_DEFAULTS}

    printed = subprocess.check_output(command, cwd=tmp_path, env=server.environment | settings, text=True, timeout=60)

    assert printed == "loaded\n"
