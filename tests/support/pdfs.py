"""PDFs written byte by byte, for content that no library would produce."""


def pdf_of(stream, options=b""):
    """One 4x6 page. PDFium rebuilds the missing cross-reference table."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 288 432]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        b"<</Length %d%s>>\nstream\n%s\nendstream" % (len(stream), options, stream),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer\n<</Size 6/Root 1 0 R>>\n%%EOF\n"


# White, so that only drawing it to the end would show that it is blank.
SLOW_TO_DRAW = pdf_of(b"1 g " + b"0 0 m 288 1 l 287 432 l 1 431 l f " * 20_000)
