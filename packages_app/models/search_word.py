"""The word index for searching packages and orders.

The worker fills it, so storing a row costs no more than a flag. A search also reads the rows that are not indexed
yet, and checks every hit against the row's own `search_text`, so an index that lags never gives a wrong result.
"""

import re
from collections.abc import Iterable

from django.db import models

from packages_app.validation.text import folded

WORD_LENGTH = 40
MAX_WORDS = 200
MIN_PART_LENGTH = 3
# A search first reads this many of the latest rows for each hit that it wants. A word that is too rare to be found that
# way has few enough entries in the index to read them all.
ROWS_SCANNED_PER_HIT = 30
SEPARATORS = re.compile(r"[\s,./_@+-]+")


def words_of(reference: str, texts: Iterable[str]) -> list[str]:
    """Searches match the start of a word. So a reference gives each of its endings, and any part of it is found."""
    key = folded(reference)[-WORD_LENGTH:]
    words = [key[start:] for start in range(len(key) - MIN_PART_LENGTH + 1)]
    words += [run.lstrip("0") for run in re.findall("[0-9]+", reference)]
    for text in filter(None, (reference, *texts)):
        parts = [folded(part) for part in SEPARATORS.split(text)]
        words += ["".join(parts), *parts[1:]]
    return list(dict.fromkeys(word[:WORD_LENGTH] for word in words if word))[:MAX_WORDS]


class SearchWord(models.Model):
    word = models.CharField(max_length=WORD_LENGTH)

    class Meta:
        abstract = True
        indexes = [
            models.Index(
                name="%(class)s_start", fields=["word", "owner"], opclasses=["varchar_pattern_ops", "int8_ops"]
            )
        ]

    def __str__(self) -> str:
        return self.word


class PackageWord(SearchWord):
    owner = models.ForeignKey("Package", on_delete=models.CASCADE, related_name="+")


class OrderWord(SearchWord):
    owner = models.ForeignKey("Order", on_delete=models.CASCADE, related_name="+")
