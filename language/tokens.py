"""Estimate what a text costs a language model, without knowing which model will read it."""

import math
import re

_ASCII_TOKEN = re.compile(
    r"""
      [A-Za-z](?=[A-Za-z]{0,3}[0-9])    # a letter close before a digit: hashes and ids hold no words
    | [A-Z]?[a-z]{1,5}                  # a short word, or a stretch of a long one
    | [A-Z]{1,2}
    | [ ]{2,8}
    | [ ](?=[0-9]|\Z)                   # any other lone space is part of the token after it
    | [\x00-\x1f!-\x7f]                 # a digit, a sign or a line end
    """,
    re.VERBOSE,
)


def estimate_tokens(text: str) -> int:
    """Return a count on the high side of what today's multilingual tokenizers give.

    ASCII is counted by its shape, and the rest at half a token per byte of UTF-8: one and a half for a Chinese
    character. Base64, emoji and rare characters can cost more than this, as can Chinese in an English-only tokenizer.

    Joining two texts with a newline adds at most one token to their sum, so a budget can be spent line by line.
    """
    other_bytes = len(text.encode(errors="surrogatepass")) - len(text.encode("ascii", errors="ignore"))
    return len(_ASCII_TOKEN.findall(text)) + math.ceil(other_bytes / 2)
