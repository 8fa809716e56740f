"""A message to readable tokens. A prefix says where a token came from; body words have none."""

from collections.abc import Callable
from functools import cache, lru_cache

from textnb.errors import UsageError
from textnb.message import Message
from textnb.tokens.headers import header_tokens, link_tokens, prefixed
from textnb.tokens.words import normalise, split

_SIGNS = "$!%?*=/#&+|@:;_"
_TO_NINES = bytes(ord("9") if byte in b"0123456789" else 32 for byte in range(256))
_SHORTEST_SHAPE, _LONGEST_SHAPE = 5, 16


def tokenise(message: Message, stem: str = "") -> list[str]:
    """Every token, repeats included. `stem` is a language of the Snowball stemmers."""
    subject = normalise(message.headers.get("subject", ""))
    text = " ".join([subject, *map(normalise, message.texts)])
    tokens, subject_words = split(text), split(subject)
    if stem:
        tokens = list(map(stemmer(stem), tokens))
        subject_words = list(map(stemmer(stem), subject_words))
    tokens += prefixed("subject:", subject_words)
    tokens += _shapes(text, len(tokens))
    tokens += link_tokens(text, message.links)
    tokens += header_tokens(message)
    return tokens


@cache
def stemmer(language: str) -> Callable[[str], str]:
    from nltk.stem.snowball import SnowballStemmer

    if language not in SnowballStemmer.languages:
        choices = ", ".join(SnowballStemmer.languages)
        raise UsageError(f"no stemmer for {language!r}; choose from {choices}")
    stem = SnowballStemmer(language).stem
    return lru_cache(maxsize=1 << 17)(lambda word: stem(word) or word)


def _shapes(text: str, words: int) -> list[str]:
    """Which signs the text has, how long its long numbers are, and how long it is."""
    shapes = [sign for sign in _SIGNS if sign in text]
    nines = text.encode().translate(_TO_NINES)
    if b"9" * _SHORTEST_SHAPE in nines:
        lengths = sorted(set(map(len, nines.split())))
        shapes += ["#" + "9" * n for n in lengths if _SHORTEST_SHAPE <= n <= _LONGEST_SHAPE]
    if words:
        shapes.append(f"words:{1 << words.bit_length() - 1}+")
    return shapes
