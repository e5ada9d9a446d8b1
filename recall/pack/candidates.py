"""From a question to the items that the caller may be served here and now, best first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from inference.reranker import Reranker
from knowledge import help as builtin
from knowledge.models import Entry, Topic
from knowledge.topics import guess_topic
from memory.models import Memory
from recall.pack.conditions import Caller, unsearched_match, with_conflicting
from recall.pack.item_builders import article_item
from recall.pack.items import Item, PackTopic, Withheld, WithheldCause
from recall.pack.scope import ScopeFilter, SearchScope, search_scope, servable_rows
from recall.pack.selection import SelectedItems, select_items
from recall.pack.stopwatch import Stopwatch
from search.query import DEPTH, Searchable, search
from search.questions import Question
from search.ranking import Match, best_of
from search.rerank import reranked

MAX_DEPTH = 8192
# The share of the way to a full score that carrying one of the topic's tags is worth. A topic is only a hypothesis.
ON_TOPIC = 0.15
# The topic's own profile and procedure come in at this share of the best score, if they were not found anyway.
OF_THE_TOPIC = 0.7
# A question that shares one word with a topic's example scores about 0.5 against it, and a rewording 0.7 or more.
LIKELY_TOPIC = 0.65


@dataclass
class Candidates:
    items: list[Item] = field(default_factory=list)
    withheld: list[Withheld] = field(default_factory=list)
    topic: PackTopic | None = None
    has_topics_material: bool = False


@dataclass(frozen=True, kw_only=True)
class CandidateSearch:
    caller: Caller
    questions: Sequence[Question]  # The ways to read the query, the plainest first.
    limit: int
    scope_filter: ScopeFilter
    topic: Topic | None
    reranker: Reranker | None
    stopwatch: Stopwatch

    def run(self) -> Candidates:
        readable = search_scope(self.caller.actor, self.scope_filter)
        self.stopwatch.lap("permissions")
        may_guess = readable.has_topics and self.questions and not self.topic
        topic, likelihood = self._guess() if may_guess else (self.topic, 1.0)
        depth = max(DEPTH, self.limit * 2)
        while True:
            results = [search(question, readable.searchable, depth=depth) for question in self.questions]
            matches = best_of(each.related() for each in results)
            self.stopwatch.lap("search")
            if self.reranker and matches:
                matches = reranked(self.reranker, self.questions[0].text, matches)
                self.stopwatch.lap("deep")
            found = self._judge(matches, readable, topic)
            self.stopwatch.lap("conditions")
            # Items that conditions withhold, or one long text's many passages, must not crowd out the rest.
            if (
                len(found.items) >= self.limit
                or not matches
                or all(each.exhausted for each in results)
                or depth >= MAX_DEPTH
            ):
                break
            depth *= 4

        # One shared word can suggest a topic, so a guess that nothing else bears out is dropped.
        if topic and (self.topic or found.has_topics_material or (found.items and likelihood >= LIKELY_TOPIC)):
            found.topic = PackTopic(topic.slug, topic.name, guessed=self.topic is None)
            found.items += self._belonging_to(topic, found.items)
        if self.questions and self.scope_filter.collections is None:
            articles = builtin.articles_for(self.questions[0].text)
            found.items += [article_item(self.caller.actor, article, score) for article, score in articles]
        found.items = with_conflicting(self.caller, select_items(found.items, self.limit))
        del found.withheld[self.limit :]
        self.stopwatch.lap("conditions")
        return found

    def _guess(self) -> tuple[Topic | None, float]:
        guess = guess_topic(search(self.questions[0], Searchable([self.caller.actor.workspace.pk])).matches)
        self.stopwatch.lap("topic")
        return guess or (None, 0)

    def _judge(self, matches: Sequence[Match], readable: SearchScope, topic: Topic | None) -> Candidates:
        """Enough of the best to fill the pack, and the best of each kind, so that no role is crowded out."""
        found, tags = Candidates(), {tag.casefold() for tag in topic.tags} if topic else set()
        own = {topic.profile_id, topic.procedure_id} if topic else set()
        selected = SelectedItems()
        wanted = self.limit * (3 if tags else 1)
        for match, row in self._rows(matches, readable, wanted, found):
            content = row if isinstance(row, Memory) else row.current
            is_tagged = bool(tags) and not tags.isdisjoint(map(str.casefold, content.tags))
            if is_tagged:
                match = match.adjusted("topic", match.score + ON_TOPIC * (1 - match.score))
            judged = self.caller.judge(row, match)
            if isinstance(judged, Withheld):
                found.withheld.append(judged)
            elif not self.scope_filter.keep(judged):
                continue
            elif not selected.take(judged):
                found.withheld.append(
                    Withheld(judged.id, judged.type, WithheldCause.COPY, "says the same as a better item")
                )
            else:
                found.items.append(judged)
                found.has_topics_material |= is_tagged or judged.id in own
        return found

    def _rows(
        self, matches: Sequence[Match], readable: SearchScope, wanted: int, found: Candidates
    ) -> Iterator[tuple[Match, Memory | Entry]]:
        """Rows are read a few at a time, until `found` has as many items as are wanted."""
        leaders = {each.passages[0].kind: place for place, each in reversed(list(enumerate(matches)))}.values()
        batch = [each for place, each in enumerate(matches) if place < wanted or place in leaders]
        waiting = [each for place, each in enumerate(matches) if place >= wanted and place not in leaders]
        extra = len(batch) - len(matches[:wanted])
        while batch:
            private = [each.document for each in batch if each.passages[0].is_private]
            shared = [each.document for each in batch if not each.passages[0].is_private]
            rows = servable_rows(self.caller.actor, readable.searchable.private, private, shared)
            yield from ((each, rows[each.document]) for each in batch if each.document in rows)
            size = 0 if len(found.items) >= wanted + extra else 2 * len(batch)
            batch, waiting = waiting[:size], waiting[size:]

    def _belonging_to(self, topic: Topic, items: Sequence[Item]) -> list[Item]:
        missing = {topic.profile_id, topic.procedure_id} - {None, *(item.id for item in items)}
        narrowed = {} if self.scope_filter.collections is None else {"collection__in": self.scope_filter.collections}
        score = OF_THE_TOPIC * max((item.score for item in items), default=1)
        judged = (
            self.caller.judge(entry, unsearched_match(entry.current_id, entry.current.body, 0).adjusted("topic", score))
            for entry in (self.caller.live_entries(pk__in=missing, **narrowed) if missing else ())
        )
        return [each for each in judged if isinstance(each, Item) and self.scope_filter.keep(each)]
