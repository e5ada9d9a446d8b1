from time import perf_counter


class Stopwatch:
    """Where a recall's time went, in milliseconds."""

    def __init__(self) -> None:
        self.laps: dict[str, float] = {}
        self._since = perf_counter()

    def lap(self, stage: str) -> None:
        now = perf_counter()
        self.laps[stage] = self.laps.get(stage, 0) + (now - self._since) * 1000
        self._since = now
