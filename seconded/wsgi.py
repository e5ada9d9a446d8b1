import gc
import os
import sys
import threading
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from seconded.middleware.chunked import with_lengths

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "seconded.settings")

# A recall gives up the interpreter at each of its queries. By default a busy write could keep it for 5 ms each time.
sys.setswitchinterval(0.0005)

application = with_lengths(get_wsgi_application())


def _warm_up() -> None:
    """A hook waits less than two seconds, so the first one must not be the one to load the model."""
    import_module("search.embedder_status").preload()
    # What is loaded by now stays for good, and searching it for garbage would stall a request now and then.
    gc.freeze()


import_module(settings.ROOT_URLCONF)
warming_up = threading.Thread(target=_warm_up, name="warm-up", daemon=True)
warming_up.start()
