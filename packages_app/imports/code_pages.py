"""The encodings that a text file may have, by its sender's country. Given all, the detector often picks a wrong one."""

from babel.languages import get_official_languages

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
WESTERN = ("cp1252", "mac-roman", "cp850")
LANGUAGES_BY_CODE_PAGE = {
    "cp1250": "bs cs hr hu pl ro sk sl sq sr_Latn",
    "cp1251": "be bg kk mk ru sr uk",
    "cp1253": "el",
    "cp1254": "az tr",
    "cp1255": "he",
    "cp1256": "ar fa ur",
    "cp1257": "et lt lv",
    "cp1258": "vi",
    "cp874": "th",
    "cp932": "ja",
    "cp949": "ko",
    "gb18030": "zh",
    "big5hkscs": "zh_Hant",
}
CODE_PAGES = {language: (page,) for page, names in LANGUAGES_BY_CODE_PAGE.items() for language in names.split()}


def encodings_for(country: str) -> list[str]:
    languages = get_official_languages(country, de_facto=True) or ("en",)
    return [*UNICODE, *dict.fromkeys(page for language in languages for page in CODE_PAGES.get(language, WESTERN))]
