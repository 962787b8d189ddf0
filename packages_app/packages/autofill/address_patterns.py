"""Regular expressions that recognize the parts of a pasted address."""

import re


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_PHONE_WORD = (
    r"\b(?:tel[eé]?(?:fon[eo]?|phone|m[oó]vel)?|tél(?:éphone)?|phone|ph|fone"
    r"|cel(?:ular)?|cell|mobile?|m[oó]vil|whatsapp)"
)
_TAX_WORD = r"\b(?:cpf/cnpj|cpf|cnpj|nif|vat|tax id)"
CONTACTS = [
    (name, _pattern(rf"(?P<caption>{caption}\.? ?:? ?){needed}(?P<value>{value})"))
    for name, caption, needed, value in (
        ("email", r"\be-?mail(?=[ :])", "?", r"(?<![^\s,;:<(|])[^\s,;:<>()|@]{1,64}@[\w.-]{1,200}\w"),
        ("tax_id", _TAX_WORD, "", r"[A-Z]{0,2}\d[\d./-]{6,18}[\dA-Z]"),
        ("tax_id", _TAX_WORD, "?", r"\b(?:\d{3}\.\d{3}\.\d{3}-\d\d|\d\d\.\d{3}\.\d{3}/\d{4}-\d\d)\b"),
        ("phone", _PHONE_WORD, "", r"[+(]?\d[\d ().-]{5,20}\d"),
        (
            "phone",
            _PHONE_WORD,
            "?",
            r"\+\d[\d ().-]{6,20}\d|\(\d{2,4}\) ?\d[\d .-]{5,10}\d|\b\d{3}[.-]\d{3}[.-]\d{4}\b",
        ),
    )
]
BARE_PHONE = re.compile(r"(?!\d{5}[ -]\d{4}$)(?:\d[ .-]?){9,14}")  # But not a ZIP+4.
SEPARATOR = re.compile(r"[,;|·•]| [-\N{EN DASH}\N{EM DASH}] ")
CAPTION = _pattern(
    r"(?:(?P<name>name|nome|nombre|nom|destinat[aá]rio)|(?P<company>company|empresa|firma)|(?P<district>bairro)"
    r"|(?P<street2>complemento)|(?P<number>n[uú]mero)|(?:ship|deliver|send) to|to|(?:shipping )?address|street"
    r"|endere[cç]o|direcci[oó]n|adresse|morada|city|cidade|ciudad|ville|state|estado|uf|zip(?: code)?"
    r"|post(?:al )?code|plz|country|pa[ií]s) ?:|cep\b ?:?"
)
UNIT = _pattern(
    r"#|(?:apt|apto|ap|apartment|apartamento|suite|ste|unit|flat|floor|room|bloco|sala|casa|andar|piso|c/o|attn|bât)\b"
    r"|\d{1,2}(?:st|nd|rd|th) floor"
)
COMPANY = _pattern(r"\b(?:inc|llc|ltd|ltda|gmbh|corp|plc|sarl|lda|s\.[al])\.?$")
NUMBER = _pattern(r"(?P<caption>n[º°o]?\.? ?)?(?P<value>\d{1,5}[a-z]?|s/n)(?![\w.º°])")
STREET_AND_NUMBER = _pattern(r"(.+?) ((?:n[º°o]?\.? ?)?\d{1,5}[a-z]?|s/n)")
_ENGLISH = "st|street|ave|avenue|rd|road|blvd|boulevard|dr|drive|ln|lane|way|ct|court|pl|place|pkwy|hwy"
UNPUNCTUATED = _pattern(
    rf"(?:(\D+) )?(\d+ .+? (?:{_ENGLISH})\b\.?(?: [NS][EW]\b)?) (?:((?:apt|suite|ste|unit|#)\.? ?\w{{1,5}}) )?(.+)"
)
STREETS = {
    "DE": _pattern(r"(?:stra(?:ß|ss)e|str\.|weg|platz|allee|gasse|damm) ?\d"),
    "FR": _pattern(r"\b(?:rue|chemin|impasse|allée|quai|cedex|(?:avenue|boulevard|place) d(?:e|u|es))\b"),
    "BR": _pattern(r"(?m)^(?:rua|r\.|avenida|av\.?|alameda|travessa|praça|rodovia|estrada) "),
    "ES": _pattern(r"(?m)^(?:(?:calle|avenida|avda\.?|paseo|plaza|carrer) |c/(?!o\b))"),
    "IT": _pattern(r"(?m)^(?:via|viale|piazza|corso) "),
}


def is_street(part: str, *, is_first: bool) -> bool:
    """The first part is a name, even with a digit in it, unless it starts like a street."""
    numbered = re.match(r"\d+[a-zA-Z]? ", part) if is_first else re.search(r"\d", part) and not COMPANY.search(part)
    return bool(numbered) or any(pattern.search(part) for pattern in STREETS.values())
