"""What was served to someone must not come back from their session as a lesson of their own."""

from django.db.models import Q

from governance.models import Member
from language.folding import fold
from language.negation import is_denied
from language.phrases import Text
from language.sentences import sentences
from memory.capture.turns import FoundLesson, subject_terms
from memory.lessons import without_spacing
from memory.models import Served
from search.models import Passage
from search.similarity.same_matter import Comparer, restates


class Recalled:
    def __init__(self, member: Member) -> None:
        self._served = Served.objects.filter(owner=member).values("document")
        self._comparer = Comparer(self._served)

    def __contains__(self, find: FoundLesson) -> bool:
        return any(self._holds(claim, reworded=not find.in_own_words) for claim in find.claims)

    def _holds(self, claim: str, *, reworded: bool) -> bool:
        """A person's near repetition may be a correction, so it is kept, and counts as an echo. A machine's is not."""
        resembled = self._comparer.resembled_by(claim)
        passages = Passage.objects.filter(Q(document__in=self._served if resembled is None else resembled))
        served = ["\n\n".join(parts) for parts in passages.values_list("title", "heading", "text")]
        if any(_bare(claim) in _bare(text) and not _was_denied(claim, text) for text in served):
            return True
        terms = subject_terms(claim)
        nearest = max(
            (sentence for text in served for sentence in sentences(text)),
            key=lambda sentence: len(terms & subject_terms(sentence)),
            default="",
        )
        return reworded and bool(nearest) and restates(claim, nearest)


def _was_denied(claim: str, text: str) -> bool:
    """“Use the cache” is found in “do not use the cache”, and is not its repetition."""
    before = Text(_bare(text).partition(_bare(claim))[0])
    return is_denied(before, len(before.folded))


def _bare(text: str) -> str:
    return without_spacing(fold(text)).strip(".。!")
