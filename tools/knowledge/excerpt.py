"""Short quotations from longer prose."""

PASSAGE_CHARS = 600


def excerpt(text: str, limit: int) -> str:
    """The start of `text` on one line: whole sentences if they fill half of `limit`, else words."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    sentence_end = text.rfind(". ", limit // 2, limit + 1)
    if sentence_end >= 0:
        return text[: sentence_end + 1]
    return text[: limit - 3].rsplit(" ", 1)[0].rstrip(",;:") + "..."
