"""Users' text as HTML that can do nothing but be read."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import nh3
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

# No raw HTML, and no images: loading one would tell its host who read the page.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")
# Below the page's own h1 and h2.
_HEADING_SHIFT = 1
# They scroll sideways, which a keyboard can do only to what it can reach.
_FOCUSABLE = {tag: {"tabindex": "0"} for tag in ("pre", "table")}


def markdown_html(text: str, marks: Iterable[str] = ()) -> SafeString:
    env = {"marks": list(marks)}
    tokens = _MARKDOWN.parse(text, env)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(max(int(token.tag[1]) + _HEADING_SHIFT, 3), 6)}"
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, env)
    schemes = {"http", "https", "mailto"}
    return mark_safe(nh3.clean(html, url_schemes=schemes, url_relative="deny", set_tag_attribute_values=_FOCUSABLE))


def marked_html(text: str, marks: Iterable[str]) -> SafeString:
    """Plain text, with each of these words highlighted."""
    words = sorted(filter(None, set(marks)), key=len, reverse=True)
    parts = re.split(f"({'|'.join(map(re.escape, words))})", text) if words else [text]
    return mark_safe("".join(f"<mark>{escape(part)}</mark>" if i % 2 else escape(part) for i, part in enumerate(parts)))


def _render_words(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, Any]) -> str:
    html = marked_html(tokens[index].content, env["marks"])
    return f"<code>{html}</code>" if tokens[index].type == "code_inline" else html


_MARKDOWN.add_render_rule("text", _render_words)
_MARKDOWN.add_render_rule("code_inline", _render_words)
