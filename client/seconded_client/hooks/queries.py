"""What a hook asks the server about a prompt."""

from collections.abc import Sequence

from seconded_client.hooks.events import masked_and_cut, masked_end, readable

# In characters. Of a longer prompt, its two ends and the questions between them are sent.
MAX_QUERY, END, LONGEST_QUESTION, MOST_QUESTIONS = 16_000, 6_000, 300, 5
LONGEST_FOLLOW_UP, LONGEST_TURN = 200, 1_000


def query_for(prompt: str) -> str:
    """The question may come before, inside or after a pasted log."""
    if len(prompt) <= MAX_QUERY or len(text := readable(prompt)) <= MAX_QUERY or "-----BEGIN" in text:
        return masked_and_cut(prompt, MAX_QUERY)
    middle = text[END:-END].splitlines()[1:-1]
    asked = [line for line in middle if len(line) <= LONGEST_QUESTION and line.rstrip().endswith(("?", "？"))]
    questions = masked_and_cut("\n".join(asked[:MOST_QUESTIONS]), END // 2)
    return "\n".join([masked_and_cut(text, END), questions, masked_end(text, END)])


def turns_before(query: str, messages: Sequence[str]) -> list[str]:
    """Only a short prompt can need them. They are masked already."""
    turns = [text for text in messages if text != query][-2:] if len(query) <= LONGEST_FOLLOW_UP else []
    half = LONGEST_TURN // 2
    return [text if len(text) <= LONGEST_TURN else f"{text[:half]}\n{text[-half:]}" for text in turns]
