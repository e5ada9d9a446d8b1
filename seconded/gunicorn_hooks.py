import sys


def worker_exit(_arbiter: object, _worker: object) -> None:
    """Let the model finish loading: a process that ends while a thread is in its native code aborts.

    Python's own wait for threads comes too late, after it has closed the pool that the model runs on.
    """
    if wsgi := sys.modules.get("seconded.wsgi"):
        wsgi.warming_up.join()
