"""“Remember that …”: what a person asks outright to have kept."""

import re
from collections.abc import Sequence

from language.folding import simplified
from language.sentences import is_question, joined
from memory.capture.cues import GAP, is_preference, opening_with
from memory.capture.turns import FoundLesson, Turn, subject_terms
from memory.models import Kind

LONGEST_DICTATION = 4_000
LONGEST_REFERENT = 400
_REMEMBER_EN = (
    r"(?:(?:can|could|will) you (?:please )?|i (?:want|need|'d like) you to |you should )?"
    r"(?:remember(?! (?:me|when|how|what|why|where|who)\b)|(?:keep|bear) (?:this |that |it )?in mind|make a note"
    r"|(?:don['’]?t|do not) forget(?! to\b)|for future reference|note (?:this )?down|note(?= for | that ))\b"
    r"(?: (?:this|that|it)\b(?=\s*(?:[.!,:]|$|for )))?(?: for (?:next time|later|the future|future reference))?"
)
_REMEMBER_ZH = (
    r"(?:你|帮我|给我|以后|一定|要)*(?:记住(?!密码|登录|我(?![们的]))|记一下|记下来?|记着|记好|牢记|切记|(?<=以后)记得)"
    r"(?:这一?[点条个](?=[\s,，:：。！]|$))?[了啊哦哈]?"
)
_REMEMBER = opening_with(rf"(?:{_REMEMBER_EN}|{_REMEMBER_ZH}){GAP}(?:that |to )?")
_REMEMBER_AFTER = re.compile(rf"[,，;；—]\s*(?:so |please |请)?(?:{_REMEMBER_EN}|{_REMEMBER_ZH})\W*$", re.IGNORECASE)
_ASKS_TO = re.compile(r"(?i)\b(?:can|could|will) you\b")


def dictated_at(turn: Turn, position: int, earlier: Sequence[Turn]) -> FoundLesson | None:
    sentence = turn.sentences[position]
    if is_question(sentence) and not _ASKS_TO.search(sentence):
        return None
    quote, turns = sentence, [turn]
    if closing := _REMEMBER_AFTER.search(simplified(sentence)):
        text = sentence[: closing.start()]
    elif not (opening := _REMEMBER.match(simplified(sentence))):
        return None
    elif sentence.endswith((":", "：")):
        # What follows is the lesson, list, code and all.
        rest = turn.words.partition(sentence)[2]
        text, quote = (sentence[opening.end() :] + rest).strip(), sentence + rest
    elif subject_terms(sentence[opening.end() :]):
        text = sentence[opening.end() :].rstrip("?？")
    elif position:
        text = turn.sentences[position - 1]
        quote = joined([text, sentence])
    elif len(turn.sentences) > 1:
        text = turn.sentences[1]
        quote = joined([sentence, text])
    elif earlier and len(earlier[-1].text) <= LONGEST_REFERENT:
        text, turns = joined([each for each in earlier[-1].sentences if not is_question(each)]), [earlier[-1], turn]
    else:
        return None
    if len(subject_terms(text)) < 2 or len(quote) > LONGEST_DICTATION:
        return None
    return FoundLesson(
        text=text,
        kind=Kind.PREFERENCE if is_preference(text) else Kind.FACT,
        quote=quote,
        turns=tuple(turns),
        claims=(text,),
        in_own_words=turns[0].by_person,
        confidence=0.9,
    )
