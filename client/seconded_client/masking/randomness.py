"""Whether a string was drawn by a machine, or is made of words."""

from functools import lru_cache
from itertools import pairwise

from seconded_client.masking.text import compiled, is_all

# For each letter, those that often follow it in English words. About 19 pairs in 20 of a word are among these, and
# fewer than half of random ones.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:aceijlorsuy c:acehiklmorstu d:abdeilorstu e:abcdefgilmnopqrstvwxy f:aefilorstu "
    "g:aeghilnorsu h:aeiortu i:abcdefglmnoprstvxz j:aeosu k:aeilsu l:acdefilnopstuy m:abdeilmopstuy "
    "n:acdefgiklnopstuv o:abcdfgiklmnoprstuvwx p:aehiloprstuy q:lu r:acdefgiklmnoprstuvy s:acefghiklmopqstuwy "
    "t:acdefhilmnoprstuy u:abcdefgilmnoprst v:aeio w:aehinors x:ceipt y:einpst z:e"
)
_USUAL_PAIRS = {each[0] + follower for each in _FOLLOWERS.split() for follower in each[2:]}
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def is_hash(text: str) -> bool:
    """Hex digits or a UUID. Many keys look so, and many more commits, checksums and ids."""
    return is_all(rf"(?i)(?:0x)?(?=.*\d)(?=.*[a-f])[0-9a-f]{{16,}}|{_UUID}", text)


def is_random(text: str, shortest: int = 16) -> bool:
    if len(text) < shortest or not text.isascii() or " " in text or "00000000" in text:
        return False
    return is_hash(text) or _is_jumbled(text[:80])


@lru_cache(maxsize=64)
def _is_jumbled(text: str) -> bool:
    pairs = [one + other for one, other in pairwise(text) if (one + other).isalnum()]
    lettered = [pair for pair in pairs if not pair.isdigit()]
    odd = sum(pair.lower() not in _USUAL_PAIRS or (pair[0].islower() and pair[1].isupper()) for pair in lettered)
    if odd < 5 or odd < 0.33 * len(lettered) or len(pairs) < len(text) / 2 or len(set(text)) < 6:
        return False
    words = filter(_is_a_word, compiled(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])").findall(text))
    return sum(map(len, words)) < 0.45 * sum(map(str.isalnum, text))


def _is_a_word(letters: str) -> bool:
    odd = sum(one + other not in _USUAL_PAIRS for one, other in pairwise(letters.lower()))
    return odd <= (len(letters) > 6)
