"""Which country a list or a bank means."""

from functools import cache

from kyc.text import fold

RISK_LEVELS = ("low", "medium", "high", "prohibited")

# Names in use that neither ISO 3166 nor the Unicode CLDR has, and that are no short name with a form of state.
_OTHER_NAMES = {
    "AR": ["Argentine Republic"],
    "CH": ["Swiss Confederation"],
    "CZ": ["Czech Republic"],
    "FR": ["French Republic"],
    "GA": ["Gabonese Republic"],
    "GB": ["UK"],
    "GR": ["Hellenic Republic"],
    "HK": ["Hong Kong Special Administrative Region of China"],
    "IT": ["Italian Republic"],
    "KG": ["Kyrgyz Republic"],
    "LB": ["Lebanese Republic"],
    "MM": ["Burma"],
    "MO": ["Macao Special Administrative Region of China"],
    "MX": ["United Mexican States"],
    "PT": ["Portuguese Republic"],
    "RW": ["Rwandese Republic"],
    "SK": ["Slovak Republic"],
    "TG": ["Togolese Republic"],
    "TR": ["Turkey"],
    "TW": ["Republic of China"],
    "VA": ["Holy See (Vatican City State)"],
    "VI": ["Virgin Islands of the United States"],
}
_FORMS_OF_STATE = (
    "republic kingdom state commonwealth principality sultanate grand duchy union federal federative democratic "
    "peoples socialist islamic arab hashemite independent eastern"
)


@cache
def country_code(text: str) -> str | None:
    """The two-letter code for an English name or any ISO 3166 code."""
    words = _words(text)
    return _codes().get(words) or _codes().get(words - _words(_FORMS_OF_STATE))


def _words(name: str) -> frozenset[str]:
    """In no order, since lists write both "Korea, North" and "North Korea"."""
    return frozenset(fold(name.replace("&", "and")).split()) - {"the", "of"}


@cache
def _codes() -> dict[frozenset[str], str]:
    import iso3166
    from babel import Locale

    everyday = Locale("en").territories
    codes = {}
    for country in iso3166.countries:
        code = country.alpha2
        names = [code, country.alpha3, country.numeric, country.name, country.apolitical_name, everyday[code]]
        for name in names + _OTHER_NAMES.get(code, []):
            codes[_words(name)] = code
    return codes
