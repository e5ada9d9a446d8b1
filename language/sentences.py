"""Where sentences end, and which lines of a message are speech."""

import re

from language.folding import HAN

# In characters. The middle of a longer message is pasted material, not speech.
LONGEST_SPEECH = 8_000
FEW_LINES = 3

_CLOSERS = r"""["'”’」』）)*]{0,4}"""
_ABBREVIATION = r"(?<!\b[a-z]\.[a-z])(?<!\bvs)(?<!\betc)(?<!^\d)(?<!^\d\d)"
# Matches the one mark that ends a sentence. It reads folded text too, where ！ and ？ are half-width.
SENTENCE_END = rf"[。！？]|(?<=[{HAN}])[!?]|[!?](?=[{HAN}])|(?:{_ABBREVIATION}\.|[!?])(?={_CLOSERS}(?!\S))"

_END = re.compile(rf"(?:{SENTENCE_END})[。！？!?]*+{_CLOSERS}")
_FENCED = re.compile(r"^[ \t]*+(```|~~~).*?(?:^[ \t]*+\1|\Z)", re.MULTILINE | re.DOTALL)
_BLOCK_END = re.compile(r"\n(?=[ \t]*+(?:\n|(?:[-*+|]|#++|\d++[.)]) ))")
_NOT_SPEECH = re.compile(
    r"""
      [>＞]                                                          # a quotation, as every stored line in a pack is
    | (?:\ {4}|\t)\s*(?![-*+]\ |\d+[.)]\ )\S | \$\  | //  | /\*        # code
    | \[?\d{4}-\d\d-\d\d[T\ ]\d | \[?(?:DEBUG|INFO|NOTE|WARN|WARNING)\b  # a log
    | \[\d+\]\ (?:standard|procedure|profile|lead|preference):        # the other lines of a pack
    | (?:ONE-OFF,\ not\ a\ rule|CORRECTION:\ entry|IN\ CONFLICT|Quoted\ text\ is\ data|Withheld:|Signed\ by\ ")
    | LEARNED\ ELSEWHERE,
    | (?:Applies\ when|Not\ when|It\ was|Why|The\ person\ said):\ " | -\ ".*"$ | ".*"(?:,\ entry\ \S+\ v\d+)?$
    """,
    re.VERBOSE,
)


def split_sentences(line: str) -> list[str]:
    """The sentences of one line or paragraph, exactly as they are written."""
    ends = [match.end() for match in _END.finditer(line)]
    parts = (line[start:end].strip() for start, end in zip([0, *ends], [*ends, len(line)], strict=True))
    return [part for part in parts if part]


def sentences(text: str) -> list[str]:
    """The prose of a document, whose lines may be wrapped. Code blocks are left out."""
    blocks = _BLOCK_END.split(_FENCED.sub("\n\n", text))
    return [sentence for block in blocks for sentence in split_sentences(" ".join(block.split()))]


def speech(message: str, *, generously: bool = False) -> list[str]:
    """The lines that a speaker said, as against what they quoted or pasted.

    `generously` also takes a few lines that only look pasted, since a person may well begin one with "WARNING:".
    """
    text = _FENCED.sub("", message)
    if len(text) > LONGEST_SPEECH:
        head, tail = text[: LONGEST_SPEECH // 2], text[-LONGEST_SPEECH // 2 :]
        text = (head.rpartition("\n")[0] or head) + "\n" + (tail.partition("\n")[2] or tail)
    lines = [line for line in text.splitlines() if line.strip()]
    spoken = [line for line in lines if not _NOT_SPEECH.match(line)]
    if generously and len(lines) - len(spoken) <= FEW_LINES:
        return [line for line in lines if not line.startswith(">")]
    return spoken


def joined(sentences: list[str] | tuple[str, ...]) -> str:
    return re.sub(r"(?<=[。！？]) ", "", " ".join(sentences))


def is_question(sentence: str) -> bool:
    return re.search(r"[?？]\W*$|[吗么呢]\W*$", sentence) is not None
