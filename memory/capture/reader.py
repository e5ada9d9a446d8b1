"""What each message does. Words give a first answer, and the entailment model a better one where there is one."""

from functools import cache, partial

from inference.entailment import Entailer, messages
from language.phrases import Text, phrases
from language.sentences import is_question, joined
from memory.capture.turns import Turn

# In log-odds: what the words count for beside the model, and by themselves.
CUE, CUE_ALONE = 2.5, 10.0
MAY_HAVE_FAILED = -2.0  # Keeping a fix that failed is worse than missing one.
FIRST_SENTENCES = 3

_DID_NOT = phrases(
    r"still|again(?<!working again)|same (?:error|problem|issue)|(?:didn't|did not|doesn't|does not) (?:work|help|fix)",
    r"no luck|not fixed|worse|revert|undo|wrong|no(?=,)|还是|仍然|依然|依旧|还在|又|没用|不行|不对|没解决|没好",
)
_WORKED = phrases(
    r"(?:that|it|this) (?:worked|works|fixed it|did it|did the trick|solved it)|works now|working (?:now|again)",
    r"(?:is|are|'s) (?:fixed|gone|back to normal|green)|problem solved|all good now",
    r"(?<![不没])(?:好了|可以了|解决了|恢复了|正常了|搞定了|成功了|生效了)",
)
_TAKES_BACK = phrases(
    r"(?:scratch|scrap|strike|retract) that|take (?:that|it) back",
    r"(?:forget|ignore|disregard) (?:that|what i (?:just )?said|i said)",
    r"changed my mind|i was wrong|i misspoke|never ?mind (?:that|what i said)",
    "当我没说|收回|我?刚才?说错了|我[记说搞]错了|[刚前]\\S{0,8}(?:不算|作废)",
)


class Reader:
    def __init__(self, entailer: Entailer | None = None) -> None:
        self.has_model = entailer is not None
        self._read = cache(partial(messages.read, entailer)) if entailer else None

    def odds(self, what: str, text: str, *, is_cued: bool = False) -> float:
        """`what` is a field of `Reading`."""
        if self._read is None:
            return CUE_ALONE if is_cued else -CUE_ALONE
        return float(getattr(self._read(text), what)) + CUE * is_cued

    def says_it_failed(self, turn: Turn) -> bool:
        is_cued = bool(Text(said := _opening_of(turn)).first(_DID_NOT))
        return bool(said) and self.odds("failed", said, is_cued=is_cued) > (
            0 if confirmation_in(turn) else MAY_HAVE_FAILED
        )

    def takes_back(self, turn: Turn) -> bool:
        said = _opening_of(turn)
        return bool(said) and bool(Text(said).first(_TAKES_BACK) or self.odds("taken_back", said) > 0)


def confirmation_in(turn: Turn) -> str:
    return next((each for each in turn.sentences[:2] if Text(each).first(_WORKED) and not is_question(each)), "")


def _opening_of(turn: Turn) -> str:
    return joined(turn.sentences[:FIRST_SENTENCES])
