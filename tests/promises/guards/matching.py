"""Finding a piece of code wherever it has moved, however it is wrapped, and after some of its names have changed."""

import re
from dataclasses import dataclass
from keyword import iskeyword

WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Place:
    file: str
    match: re.Match
    renamed: dict

    def replaced_by(self, code):
        """The file's text, with this code in today's names."""
        text, code = self.match.string, WORD.sub(lambda word: self.renamed.get(word[0], word[0]), code)
        return text[: self.match.start()] + code + text[self.match.end() :]


def names_in(code):
    return [word for word in dict.fromkeys(WORD.findall(code)) if not iskeyword(word)]


def find(code, sources):
    """The one place that has the code's shape and the most of its names, which must be more than half of them."""
    names = names_in(code)
    pattern, most_renamed = _shape_of(code, names), (len(names) - 1) // 2
    places = [
        Place(file, match, {old: new for old, new in zip(names, match.groups(), strict=True) if old != new})
        for file, text in sources.items()
        if sum(name not in text for name in names) <= most_renamed
        for match in pattern.finditer(text)
    ]
    fewest = min([most_renamed, *(len(place.renamed) for place in places)])
    best = [place for place in places if len(place.renamed) == fewest]
    if len(best) != 1:
        raise LookupError(f"This is in {len(best)} places, so mend its entry in guards.yaml: {code}")
    return best[0]


def _shape_of(code, names):
    parts, seen = [], set()
    for token in re.findall(r"\w+|\S", re.sub(r",\n *(?=[)\]}])", "", code)):
        if token in names:
            number = names.index(token)
            parts.append(rf"\b(?P=n{number})\b" if token in seen else rf"\b(?P<n{number}>\w++)")
            seen.add(token)
        else:
            parts.append(r"(?:,\s*)?" * (token in ")]}" and bool(parts)) + re.escape(token))
    return re.compile(r"\s*".join(parts))
