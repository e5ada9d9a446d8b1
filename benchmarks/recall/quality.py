"""Whether recall finds the right things, and keeps quiet when there are none."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from benchmarks.recall import loading
from benchmarks.recall.datasets import Dataset, Question, Text, some
from benchmarks.recall.mem0_side import Mem0, mem0_beside
from benchmarks.recall.metrics import Ranking, ndcg_at, recall_at
from benchmarks.recall.report import Figure
from benchmarks.recall.run import Run
from benchmarks.recall.server import Server

UNRELATED = {"LoCoMo": "locomo", "CMRC": "cmrc"}


def measure(run: Run) -> None:
    with run.server() as server:
        _rank(run, server, "locomo", "LoCoMo evidence recall@10", recall_at, 0.83)
        _rank(run, server, "cmrc", "CMRC nDCG@10", ndcg_at, 0.9965)
        _rank(run, server, "awsdocs", "awsdocs nDCG@10", ndcg_at, 0.94)
        _ask_the_runbooks(run, server)
        if run.with_deep:
            _rank(run, server, "locomo", "LoCoMo evidence recall@10, deep", recall_at, 0.85, deep=True)
        if run.with_mem0:
            with mem0_beside(server, run.report) as mem0:
                _ask_mem0(run, mem0)


def _rank(
    run: Run,
    server: Server,
    name: str,
    title: str,
    metric: Callable[[Ranking, list[str]], float],
    target: float,
    **options: bool,
) -> None:
    dataset = run.dataset(name)
    loaded, questions = loading.as_memories(server, dataset), run.questions(dataset)
    callers = {group: server.caller(key) for group, key in loaded.keys.items()}
    if options.get("deep"):
        loading.fetch_reranker(server, callers[questions[0].group])
    packs = [callers[question.group].recall(question.text, **options).answer for question in questions]
    score = _mean(metric, map(loaded.ranking, packs), questions)
    run.report.add(Figure(f"{title} ({len(questions):,} questions)", score, target=("at least", target)))
    _note_notices(run, title, packs)


def _ask_the_runbooks(run: Run, server: Server) -> None:
    reader = server.caller(loading.as_knowledge(server, run.runbooks())[0])
    for title, name in UNRELATED.items():
        packs = [reader.recall(question.text).answer for question in run.questions(run.dataset(name))]
        empty = fmean(not pack["items"] for pack in packs)
        run.report.add(Figure(f"Empty packs, {title} questions asked of the runbooks", empty, target=("at least", 0.9)))
    # A server that never answered would meet those targets.
    entries = some(reader.get("/knowledge?limit=500")["results"], run.sample)
    found = [each["id"] in {item["id"] for item in reader.recall(each["title"]).answer["items"]} for each in entries]
    run.report.add(Figure("  as a control, runbooks found by their titles", fmean(found)))


def _ask_mem0(run: Run, mem0: Mem0) -> None:
    locomo = run.dataset("locomo")
    (collection, sources), questions = mem0.load(locomo), run.questions(locomo)
    rankings = [[sources[found] for found in mem0.search(collection, q.group, q.text).answer] for q in questions]
    run.report.add(Figure("mem0: LoCoMo evidence recall@10", _mean(recall_at, rankings, questions)))

    runbooks = Dataset("runbooks", [Text(path, "reader", text) for path, text in run.runbooks().items()], [])
    collection, _ = mem0.load(runbooks)
    for title, name in UNRELATED.items():
        empty = fmean(not mem0.search(collection, "reader", q.text).answer for q in run.questions(run.dataset(name)))
        run.report.add(Figure(f"mem0: no results, {title} questions asked of the runbooks", empty))
    run.report.note(
        "mem0's threshold is the same for every embedder, and this one's cosines are high for any two texts."
    )


def _mean(
    metric: Callable[[Ranking, list[str]], float], rankings: Iterable[Ranking], questions: Sequence[Question]
) -> float:
    return fmean(metric(ranking, question.relevant) for ranking, question in zip(rankings, questions, strict=True))


def _note_notices(run: Run, title: str, packs: Sequence[Mapping[str, Any]]) -> None:
    """A notice can mean that the server did less than was asked."""
    for notice, count in Counter(notice for pack in packs for notice in pack["notices"]).most_common(3):
        run.report.note(f"{title}: {count} of {len(packs)} packs said “{notice}”")
