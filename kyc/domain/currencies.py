"""How people write currencies."""

CODES = frozenset(
    """
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CHF
    CLP CNH CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL
    HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD
    MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR
    RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS
    UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG BTC ETH USDT USDC
    """.split()  # noqa: SIM905
)

WORDLIKE_CODES = frozenset({"ALL", "TOP", "TRY", "SAR", "CUP", "MAD", "PEN", "GEL", "BOB", "RON", "SOS", "MOP"})

SYMBOLS = {
    **{"US$": "USD", "CA$": "CAD", "C$": "CAD", "AU$": "AUD", "A$": "AUD", "NZ$": "NZD", "HK$": "HKD", "S$": "SGD"},
    **{"MX$": "MXN", "R$": "BRL", "$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR", "₽": "RUB"},
    **{"₿": "BTC", "₪": "ILS", "₩": "KRW", "₺": "TRY", "₦": "NGN", "₴": "UAH", "zł": "PLN"},
}

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD BBD BMD BND BSD BZD FJD GYD JMD KYD LRD NAD SBD SRD TTD XCD"
SHARED_SIGNS = {
    "$": {*_DOLLARS.split(), "MXN", "ARS", "CLP", "COP", "UYU", "DOP", "CUP", "BRL", "MOP"},
    "¥": {"JPY", "CNY", "CNH"},
    "￥": {"JPY", "CNY", "CNH"},
    **{sign: {"SEK", "NOK", "DKK", "ISK"} for sign in ("kr", "kr.", "Kr", "Kr.")},
    **{sign: {"INR", "PKR", "LKR", "NPR", "MUR"} for sign in ("Rs", "Rs.", "₨")},
    "£": {"GBP", "EGP", "GIP", "FKP", "SHP", "SYP", "LBP"},
}

NAMES = {
    "USD": "dollar, us dollar, u.s. dollar, united states dollar, buck",
    "EUR": "euro",
    "GBP": "pound, uk pound, british pound, pound sterling, pounds sterling, sterling",
    "CAD": "canadian dollar",
    "AUD": "australian dollar",
    "NZD": "new zealand dollar",
    "HKD": "hong kong dollar",
    "SGD": "singapore dollar",
    "CHF": "franc, swiss franc",
    "JPY": "yen, japanese yen",
    "CNY": "yuan, chinese yuan, renminbi, rmb",
    "INR": "rupee, indian rupee",
    "PKR": "pakistani rupee",
    "RUB": "ruble, rouble, russian ruble",
    "MXN": "peso, mexican peso",
    "BRL": "brazil real, brazilian real, reais",
    "ILS": "shekel, israeli shekel",
    "SAR": "riyal, saudi riyal",
    "AED": "dirham, uae dirham",
    "MAD": "moroccan dirham",
    "TRY": "lira, turkish lira",
    "NGN": "naira",
    "ALL": "albanian lek",
    "PLN": "zloty",
    "SEK": "swedish krona",
    "NOK": "norwegian krone",
    "DKK": "danish krone",
    "ZAR": "rand",
    "BTC": "bitcoin",
}
CODE_OF_NAME = {name: code for code, names in NAMES.items() for name in names.split(", ")}


def currency_code(text: str) -> str | None:
    """The code for a code, symbol or English name in any case."""
    text = " ".join(text.split())
    if text.upper() in CODES:
        return text.upper()
    return SYMBOLS.get(text) or CODE_OF_NAME.get(text.lower()) or CODE_OF_NAME.get(text.lower().removesuffix("s"))
