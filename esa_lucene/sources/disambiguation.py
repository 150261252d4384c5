"""How the larger Wikipedias mark a disambiguation page: by title, template or wording."""

import re

_QUALIFIERS = (
    "disambiguation|begriffsklärung|homonymie|desambiguación|disambigua|desambiguação|значения"
    "|значення|значэнні|ujednoznacznienie|doorverwijspagina|olika betydelser|định hướng|曖昧さ回避"
    "|消歧[义義]|동음이의|توضيح|ابهام.?زدایی|desambiguació|rozcestník|täsmennyssivu|täpsustus"
    "|egyértelműsítő lap|anlam ayrımı|disambiguasi|andre betydninger|dezambiguizare|flertydig"
)
TITLE = re.compile(rf"\((?:{_QUALIFIERS})\)\Z", re.IGNORECASE)
_TEMPLATES = re.compile(
    r"disambig|dab|disamb|(?!italic)(.+ )?disambiguation( cleanup)?|geodis|hndis|numberdis|[2-5]cc"
    r"|tla|begriffsklärung|homonymie|desambiguación|disambigua|desambiguação|desambig|aimai"
    r"|неоднозначность|многозначность|неоднозначність|неадназначнасць|ujednoznacznienie|förgrening"
    r"|(trang )?định hướng|(.+の)?曖昧さ回避|消歧[义義][页頁]?|동음이의|동명이인|توضيح|ابهام.?زدایی"
    r"|desambiguació|rozcestník|täsmennyssivu|täpsustus(lehekülg)?|egyért|anlam ayrımı|disambiguasi"
    r"|dezambiguizare|flertydig"
)
# In other languages these names mean other things.
_LOCAL_TEMPLATES = {"nl": ("dp", "dpintro"), "es": ("des",), "sv": ("gren",), "no": ("peker",)}
WORDING = re.compile(
    r"\b(?:may|can|could|might) (?:also )?(?:refer to|stand for)\b|\bdisambiguation page\b"
    r"|\b(?:refers? to|stands? for|may (?:also )?(?:be|mean)|(?:can|could) (?:be|mean))"
    r"(?: (?:any|one) of)?(?: the following\b.{0,30}| several\b.{0,30})? ?:"
    r"|\b(?:has|have) (?:several|many|multiple|various|a number of) (?:\w+ )?meanings\b"
)
_OTHER_WORDING = re.compile(
    r"(?:steht für|ist der Familienname folgender Personen|peut (?:désigner|faire référence à)"
    r"|puede (?:referirse|hacer referencia) a|pode (?:referir-se|se referir) a|può riferirsi a"
    r"|kan verwijzen naar|kan (?:syfta på|avse)|może oznaczać|может означать|може означати"
    r"|có thể là|可以指|可能指)\s?[:：]?\s*\n"
)


def is_template(name: str, language: str) -> bool:
    """`name` is in lower case."""
    return bool(_TEMPLATES.fullmatch(name)) or name in _LOCAL_TEMPLATES.get(language, ())


def opens_a_list(text: str) -> bool:
    """Whether the first line ends as those of other languages' disambiguation pages do."""
    return bool(_OTHER_WORDING.search(text, 0, text.find("\n", 0, 150) + 1))
