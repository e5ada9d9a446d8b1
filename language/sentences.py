import re

_SENTENCE = re.compile(r"(?<=[。！？])|(?<=[.!?])(?<!\b[a-z]\.[a-z]\.)(?<!\bvs\.)\s+(?=[^a-z\s])")
_FENCED = re.compile(r"^\s*(```|~~~).*?(?:^\s*\1|\Z)", re.MULTILINE | re.DOTALL)


def sentences(text: str) -> list[str]:
    """The prose of a text, sentence by sentence. Code blocks are left out."""
    paragraphs = re.split(r"\n\s*\n|\n(?=[ \t]*(?:[-*+|]|\d+[.)]) )", _FENCED.sub("\n\n", text))
    found = (part for paragraph in paragraphs for part in _SENTENCE.split(" ".join(paragraph.split())))
    return [sentence.strip() for sentence in found if sentence.strip()]
