"""HTML, where tags and entities can stand between a secret and its name, or inside it."""

import html
import re

from seconded_client.cli.redaction.decoded_text import DecodedText, Escapes, masked
from seconded_client.cli.redaction.texts import emptied, with_masks
from seconded_client.privacy import private_spans

_TAG = r"</?[A-Za-z][^<>]*+>|<!--|-->"
_EMPTY_SPAN = "&lt;private&gt;&lt;/private&gt;"
_ELEMENT_SPAN = r"<private>\n*+</private>"
_BLOCK = re.compile(r"<!--|-->|</?(?:p|div|br|li|h\d|pre|ul|ol|d[ltd]|section|blockquote|script|style|title)\b", re.I)


def _shown(match: re.Match[str]) -> str:
    """Much as the server's Markdown would have it."""
    if not (markup := match["frame"]):
        return html.unescape(match[0])
    if re.search(r"(?i)</?t(?:r|able)\b", markup):
        return " |\n| " if re.search(r"(?i)<t[dh]\b", markup) else " |\n"
    if re.search(r"(?i)<t[dh]\b", markup):
        return " | "
    return "\n" if _BLOCK.search(markup) else re.sub(rf"{_ELEMENT_SPAN}|{_TAG}|{_EMPTY_SPAN}", "", markup)


_AS_SHOWN = Escapes(
    re.compile(rf"(?P<frame>(?:(?<!\s)\s++)?(?:(?:{_ELEMENT_SPAN}|{_EMPTY_SPAN}|{_TAG})\s*+)+)|&#?\w{{1,30}};"), _shown
)


def _bare_tags(markup: str) -> str:
    """Their attributes are private too, but the page needs the tags."""
    return "".join(f"{tag}>" for tag in re.findall(r"</?[A-Za-z]\w*|--(?=>)", markup))


def redacted_html(page: str) -> str:
    # A span is either an element, or text that shows its tags.
    view = DecodedText(emptied(page), _AS_SHOWN)
    spans = [(span, _EMPTY_SPAN) for span in private_spans(view.text)]
    page = masked(view.edited(spans, frames=_bare_tags), _AS_SHOWN)
    return re.sub(r"(?<=<)[A-Za-z][^<>=]*+=[^<>]*+(?=>)", lambda attributes: with_masks(attributes[0]), page)
