"""Text whose letters were damaged by being saved or read in the wrong encoding."""

import re

from django.utils.translation import gettext as _

# ftfy knows UTF-8 that was read as a code page. These are the signs of one code page read as another.
WRONG_CODE_PAGE = re.compile(
    r"\ufffd"
    r"|[^\W\d_][£¤¥¦§¨©¬¯±³¶¸¹¼½¾¿×÷†‡‰ˆ˜ƒ‹›‚„…¢]+[^\W\d_]|[£¥¯¿][a-zó]{2}|[a-z]{2}[³¹±¿]"  # A symbol in a word.
    r"|[À-ÿ]{5}|[À-Þ][A-Z][a-zà-ÿ]"  # Letters in an order that no language has.
)


def garbled_problem(text: str) -> str:
    if text.isascii():
        return ""
    import ftfy.badness  # Slow to import, and most files never need it.

    if ftfy.badness.is_bad(text) and (repaired := ftfy.fix_encoding(text)) != text and "\ufffd" not in repaired:
        return _("Some letters look garbled. It may be “%(value)s”.") % {"value": repaired}
    if WRONG_CODE_PAGE.search(text) or ftfy.badness.is_bad(text):
        return _("Some letters were lost when the file was saved. Enter them again.")
    return ""
