"""Users' text, made safe for a terminal or a spreadsheet."""

import re

# A cell may also begin after a semicolon or a tab, in a spreadsheet that splits lines there.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])')


def printable(text: str) -> str:
    """Spell out control characters, so that a file's name can't drive the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def inert(text: str) -> str:
    """Put an apostrophe before whatever a spreadsheet would run as a formula."""
    return _FORMULA.sub("'", text)
