class BadFile(Exception):
    """The file would not print. The message says why, for an operator to read."""


class TooSlowToDraw(BadFile):
    """Labelkeep gave up rendering the PDF. A PDF viewer or a printer may still manage."""
