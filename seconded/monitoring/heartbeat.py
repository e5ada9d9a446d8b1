"""What workers and the scheduler leave in Redis, so that any web process can tell that they are there."""

import os
import socket
import time
from collections.abc import Iterable
from typing import Any

from governance.network import redis_server
from seconded.env import QUEUES

# Seconds of silence after which one counts as gone. A worker beats every 2, and the scheduler every 30.
PATIENCE = {"worker": 30, "scheduler": 90}


def beat(part: str, queues: Iterable[str] = ()) -> None:
    batch = redis_server.client().pipeline()
    for key in map(_key, [part, *queues]):
        batch.zremrangebyscore(key, 0, time.time())
        batch.zadd(key, {_me(): time.time() + PATIENCE[part]})
    redis_server.ask(lambda _redis: batch.execute())


def leave(part: str) -> None:
    redis_server.ask(lambda redis: [redis.zrem(_key(name), _me()) for name in (part, *QUEUES)])


def alive(part: str) -> int:
    """How many of a part there are, or how many workers take a queue. Raises RedisError if there is no telling."""
    count: Any = redis_server.client().zcount(_key(part), time.time(), "+inf")
    return int(count)


def _key(part: str) -> str:
    return f"seconded:pulse:{part}"


def _me() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
