"""Checking that a draft's quote stands in its lead."""

import difflib
import re

from hardwon import UsageError
from hardwon.plugin import one_line, printable, shorten
from hardwon_plugins.leads.model import Lead

_MIN_QUOTE = 12
_MAX_QUOTE = 600
# A sentence may run over lines that start with a diff's sign and a comment's mark.
_LINE_MARKS = re.compile(r"(?m)^[+-]?[ \t]*+(?:#+|//+|/\*+|\*(?!/)|--|>+)?")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


def checked_quote(quote: str, lead: Lead) -> str:
    """Return the quote on one line. Raise UsageError unless the lead holds it word for word."""
    quote = printable(quote).strip()
    if len(one_line(quote)) < _MIN_QUOTE:
        raise UsageError("the quote is too short; copy the whole sentence that gives the reason")
    if len(one_line(quote)) > _MAX_QUOTE:
        raise UsageError(f"the quote is over {_MAX_QUOTE} characters; copy only the reason")
    texts = [_comparable(lead.text), _comparable(_LINE_MARKS.sub("", lead.text))]
    for form in (_LINE_MARKS.sub("", quote) if "\n" in quote else quote, quote):
        if any(_comparable(form) in text for text in texts):
            return one_line(form)
    sentences = re.split(r"(?<=[.!?])\s|\n\n", _LINE_MARKS.sub("", lead.text))
    for passages in (sentences, lead.text.split("\n")):
        if nearest := difflib.get_close_matches(one_line(quote), map(one_line, passages), n=1):
            break
    hint = f' The nearest is "{shorten(nearest[0], 300)}"' if nearest else ""
    raise UsageError(
        f"the quote is not in the lead {lead.id}; copy one unbroken passage word for word, "
        f"or skip the lead if it gives no reason.{hint}"
    )


def _comparable(text: str) -> str:
    """Ignore line breaks, the style of quotation marks, and the escapes that a fence adds."""
    return one_line(text.translate(_PLAIN_QUOTES).replace("&lt;", "<"))
