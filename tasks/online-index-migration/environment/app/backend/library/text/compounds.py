"""Like tokenizer.py, but words that hyphens join are one term: "gluten-free" is not about gluten, and KX-12 is not KX-1."""
import re
from collections.abc import Iterator

from library.text.extract import tidy
from library.text.tokenizer import LONGEST, STOP_WORDS, WORD, Token, fold, singular

# Word processors turn a typed hyphen into one of the others.
HYPHENS = re.compile("[-\u2010\u2011]")
COMPOUND = re.compile(f"{WORD.pattern}(?:{HYPHENS.pattern}{WORD.pattern})*")


def tokens(text: str) -> Iterator[Token]:
    for match in COMPOUND.finditer(tidy(text)):
        word = fold(HYPHENS.sub("", match.group()))
        if word and len(word) <= LONGEST and word not in STOP_WORDS:
            yield Token(singular(word), match.start(), match.end())
