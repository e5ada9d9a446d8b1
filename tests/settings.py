"""The project's settings, for an instance of the tests' own that is thrown away afterwards."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("SECONDED_")]:
    if name not in ("SECONDED_CACHE", "SECONDED_CONDA_CHANNEL") and not name.startswith("SECONDED_TEST_"):
        del os.environ[name]
os.environ["SECONDED_HOME"] = tempfile.mkdtemp(prefix="seconded-tests-")
atexit.register(shutil.rmtree, os.environ["SECONDED_HOME"], ignore_errors=True)
os.environ["SECONDED_RERANKER"] = "off"  # Or a deep recall would start a download of 470 MB.
os.environ["SECONDED_LOG_FORMAT"] = "text"
os.environ["SECONDED_LOG_PRIVATE_DETAILS"] = "on"

from seconded.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Or each test client would list every static file again.
SECONDED_REDIS_TIMEOUT = 30  # Or on a busy machine, a limit could let a request through.
SECONDED_TURN_SECONDS = SECONDED_LOCK_SECONDS = 60  # Or on a busy machine, a race could end in “busy”.
SECONDED_PREVIEW_SECONDS = 600  # Or on a busy machine, a small preview could be left to a job.
