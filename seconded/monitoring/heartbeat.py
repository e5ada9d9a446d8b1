"""What workers and the scheduler leave in Redis, so that any web process can tell that they are there."""

import os
import socket
import time
from typing import Any

from governance.network import redis_server

# Seconds of silence after which one counts as gone. A worker beats every 2, and the scheduler every 30.
PATIENCE = {"worker": 30, "scheduler": 90}


def beat(part: str) -> None:
    batch = redis_server.client().pipeline()
    batch.zremrangebyscore(_key(part), 0, time.time())
    batch.zadd(_key(part), {_me(): time.time() + PATIENCE[part]})
    redis_server.ask(lambda _redis: batch.execute())


def leave(part: str) -> None:
    redis_server.ask(lambda redis: redis.zrem(_key(part), _me()))


def alive(part: str) -> int:
    """Raises RedisError if there is no telling."""
    count: Any = redis_server.client().zcount(_key(part), time.time(), "+inf")
    return int(count)


def _key(part: str) -> str:
    return f"seconded:pulse:{part}"


def _me() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
