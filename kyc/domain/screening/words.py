"""A name as words, and how alike two words are."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from anyascii import anyascii
from rapidfuzz.distance import OSA, Indel

MAX_WORDS = 20


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


LEGAL_FORMS = _set(
    "ltd limited llc llp lp inc incorporated corp corporation co company plc gmbh mbh "
    "ag kg kgaa se sa sas sarl srl spa sl "
    "bv nv ab as asa oy oyj aps pte pty pvt sdn bhd kk jsc pjsc ojsc cjsc ooo oao zao "
    "pao ao too tov pat fze fzco fzc dmcc "
    "ltda cv sro doo zoo kft cia cie aktiengesellschaft"
)
_LEGAL_PHRASES = re.compile(
    r"\b(?:(?:public |open |closed )?joint stock(?: company)?|(?:public )?limited(?: "
    r"liability)? (?:company|partnership)"
    r"|gesellschaft mit beschra?e?nkter haftung|societe (?:anonyme|a responsabilite limitee)|"
    r"sociedad anonima|de cv|private limited"
    r"|obsh\w+ s ogranichenno\w+ otvetstvennost\w*|(?:(?:publichno|otkryto|"
    r"zakryto)\w+ )?a[kc]t?[sc]ionerno\w+ obsh\w+)\b"
)
# Words that a name is the same without.
FILLERS = _set("the of and for de del la le du des und et y der die das al el firma messrs societe")
GENERIC = _set("group gruppe groupe grupo holding holdings international intl enterprises enterprise")
VESSEL_PREFIXES = _set("mv mt ms ss fv")
PARTICLES = _set(
    "al el ul ur ud ar as ad an bin ben ibn bint binti ould van von der den de del della di da do dos du la le y "
    "mr mrs ms miss dr prof sir lord haji hajji haj sheikh shaikh shaykh mullah "
    "maulavi mawlawi general gen col president jr sr "
    "herr herrn frau fr hr monsieur madame mme mlle senor senora sra srta signor signora sig sigra dott dottor "
    "dhr mevr mw senhor senhora pan pani eng engr ing capt captain brig maj lt colonel hon rev "
    "mister madam esq mag dipl egr gent lic"
)
SAME = {"intl": "international", "bros": "brothers", "tech": "technology", "technologies": "technology", "st": "saint"}
SAME |= {"mfg": "manufacturing", "natl": "national", "mohd": "mohammed", "md": "mohammed", "muhd": "mohammed"}
SAME |= {"ii": "2", "iii": "3", "iv": "4", "vi": "6", "vii": "7", "viii": "8", "ix": "9"}
_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = {"x" * (number // 10) + _ONES[number % 10]: str(number) for number in range(1, 40)}  # that end a ship's name
# Each word of firms' names, and then its short forms.
_ABBREVIATIONS = """
agricultural agri agric, airlines airl, association assn assoc, automotive autom, bank bk, building bldg, center ctr
centre cntr, chemical chem chemicals, commercial comm coml comml, communications comms, construction constr const
cnstr, consulting cnsltg, contracting contr cont, cooperative coop, corporation corpn, department dept, development
dev devt devel dvlp dvpt, distribution dist distr distrib, electronics electr elec elect, engineering eng engg engr
engrg, enterprises ent entp ents entpr, equipment equip eqpt eqt, establishment est estb, exchange exch, export exp,
factory fty, financial fin finl, foundation fdn fndn found, general gen genl gnl, government govt, group grp, grupo
gpo, holdings hldg hldgs, import imp, industrial ind indl indus inds industries industry, institute inst, insurance
ins, international int intnl internatl, investment inv invt invest invst investments, laboratory lab labs, logistics
log logist, machinery mach mchy, maintenance maint, management mgmt mgt mngt, manufacturing manuf mnfg, maritime
marit, marketing mktg, medical med, mining mng, national nat, navigation nav navig, inmobiliaria inmob,
comercializadora comerc, distribuidora distribuid, hermanos hnos, gebruder gebr, organization org organisation orgn,
petrochemical petrochem, petroleum petr petro, pharmaceutical pharm pharma, products prod prods, properties prop
props, research res rsch, resources rsrcs, scientific sci, services svcs svc serv servs srvcs service, shipping shpg
shipg shp, solutions sol soln solns, systems sys syst, technology techn technol, trading trdg trd trad tdg trdng trg,
transport transp trans tpt, university univ
"""
SPELLED_OUT = {short: forms[0] for forms in map(str.split, _ABBREVIATIONS.split(",")) for short in forms[1:]}
_FAMILIAR = """
alexander alex sasha, andrew andy, anthony tony, benjamin ben, charles charlie chuck, christopher chris,
daniel dan danny, david dave, dmitry dima, donald don, edward ed eddie, elizabeth liz beth, francisco paco,
james jim jimmy, jeffrey jeff, john jack johnny, joseph joe, katherine kate, margaret maggie, matthew matt,
michael mike, nicholas nick, richard rick dick, robert bob rob, samuel sam, stephen steve, theodore ted theo,
thomas tom, timothy tim, vladimir vlad, william bill will
"""
FORMS_OF = {name: forms for forms in map(str.split, _FAMILIAR.split(",")) for name in forms}

# Spellings of one sound in the usual romanisations, applied in this order.
_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        ("shch|tsj|sj|tsch|sch|tch|sh|sz|cz|ch(?!r)", "S"), ("dzh|dsch|dj|zh", "j"), ("kh|gh", "h"),
        ("ph", "f"), ("th", "t"), ("dh", "d"), ("gu(?=[ei])", "g"), ("(?<=..in)e$", ""),
        ("x", "ks"), ("ck|q|ch|c(?![eiy])", "k"), ("ts|tz|c|z", "s"), ("w", "v"), ("ff$", "v"),
        ("ou|oo", "u"), ("ee|[iy]j$|(?<=[ae])j(?=s?$)|y", "i"), ("^[ij]e", "e"),
        ("(?<=[aeiou])[ij]e", "e"), ("(?<=[aou])e", ""), ("(?<=[aeiou])h$", ""), (r"(.)\1+", r"\1"),
    )
]  # fmt: skip
_VOWELS = str.maketrans("oe", "ui")  # Arabic has three vowels, which romanisers share out among five
_NO_VOWELS = re.compile("[\u0590-\u08ff]")  # Hebrew and Arabic scripts leave most out
_SYLLABIC = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


class Word(NamedTuple):
    text: str
    sound: str
    consonants: str
    script: str  # "latin" also for alphabets that map onto it; "abjad"; "syllabic"


@lru_cache(maxsize=500_000)
def word(text: str, script: str = "latin") -> Word:
    sound = text
    for pattern, replacement in _SOUNDS if text.isalpha() else ():
        sound = pattern.sub(replacement, sound)
    consonants = re.sub("[aeiou]", "", sound if script != "abjad" else re.sub("(?<=.)v", "", sound))
    return Word(text, sound, re.sub(r"(.)\1+", r"\1", consonants), script)


def words_of(name: str, is_person: bool) -> list[Word]:
    """In reading order, with "LOPEZ, Maria" turned round so that the family name is last."""
    name = unicodedata.normalize("NFKC", name)
    script = "abjad" if _NO_VOWELS.search(name) else "syllabic" if _SYLLABIC.search(name) else "latin"
    if is_person and name.count(",") == 1:
        name = " ".join(reversed(name.split(",")))
    if script == "abjad":
        name = re.sub(r"(?<!\w)ال(?!له)(?=\w\w\w)", "", name)  # the article
    plain = anyascii(re.sub("[·・•]", " ", name))
    if script == "syllabic" and is_person and len(name.replace(" ", "")) <= 4:  # a syllable a word, as in Kim Jong Un
        plain = " ".join(anyascii(character) for character in name)
    plain = re.sub("['`]", "", plain.lower().replace("&", " and "))
    if not is_person:
        plain = re.sub(r"\b(?:[a-z][./] ?)+[a-z]\b\.?", lambda dotted: re.sub(r"\W", "", dotted.group()) + " ", plain)
    plain = " ".join(re.findall(r"[a-z0-9]+", plain))
    if is_person:  # a digit inside a name is a slip, or a disguise
        texts = [
            text.translate(str.maketrans("01345", "oieas")) if not text.isdigit() else text for text in plain.split()
        ]
    else:
        texts = re.findall(r"[a-z]+|\d+", _LEGAL_PHRASES.sub("ltd", plain).replace("united states", "us"))
        if len(texts) > 1:
            texts[-1] = _ROMAN.get(texts[-1], texts[-1])
    return [word(SAME.get(text, text)[:60], script) for text in texts[:MAX_WORDS]]


@lru_cache(maxsize=1_000_000)
def likeness(a: Word, b: Word) -> tuple[float, str]:
    """From 0 to 1, and in what way."""
    if a.text == b.text:
        return 1, "the same"
    short, long = sorted((len(a.text), len(b.text)))
    if a.text.isdigit() or b.text.isdigit():
        return (1, "the same") if a.text.lstrip("0") == b.text.lstrip("0") else (0, "")
    if a.script == b.script == "syllabic":  # another character is another name, however alike they romanise
        return 0, ""
    if a.sound == b.sound and short > 1:
        return 0.96, "another spelling"
    if short > 3 and a.sound.translate(_VOWELS) == b.sound.translate(_VOWELS):
        return 0.92, "another spelling"
    if SPELLED_OUT.get(a.text, a.text) == SPELLED_OUT.get(b.text, b.text):
        return 0.94, "an abbreviation"
    if b.text in FORMS_OF.get(a.text, ()):
        return 0.86, "a familiar form"
    if a.script != b.script:
        return _across_scripts(a, b), "another script"
    slips = min(OSA.distance(a.text, b.text, score_cutoff=1), OSA.distance(a.sound, b.sound, score_cutoff=1))
    if slips == 1 and long >= 3:
        return (0.92 if long >= 6 else 0.86 if long >= 4 else 0.7), "one letter apart"
    if a.consonants == b.consonants and len(a.consonants) >= 3 and long - short <= 2 and _start_alike(a, b):
        return 0.86, "other vowels"
    if short >= 7 and a.text[0] == b.text[0] and OSA.distance(a.text, b.text, score_cutoff=2) == 2:
        return 0.84 if short >= 9 else 0.78, "two letters apart"
    return 0, ""


def _start_alike(a: Word, b: Word) -> bool:
    return (a.sound[0] in "aeiou") == (b.sound[0] in "aeiou")


_NEIGHBOURS = str.maketrans("pgjSdlf", "bkkstrb", "hv")


@lru_cache(maxsize=500_000)
def rough_form(own: Word) -> str:
    """A script that lacks a sound writes its neighbour."""
    return re.sub(r"(.)\1+", r"\1", own.consonants.translate(_NEIGHBOURS))


def _across_scripts(a: Word, b: Word) -> float:
    """The less of a word that a script keeps, the more exact the rest must be."""
    one, other = rough_form(a), rough_form(b)
    if "syllabic" in (a.script, b.script):  # a foreign name, spelled out in syllables
        long_enough = min(len(a.text), len(b.text)) >= 5 and len(one) >= 2
        return 0.86 * (long_enough and one == other and abs(len(a.text) - len(b.text)) <= 2)
    if a.consonants == b.consonants and one:
        return 0.92 if len(a.consonants) > 1 else 0.8
    if one == other and len(one) >= 2:
        return 0.86 * (Indel.normalized_similarity(a.consonants, b.consonants) >= 0.6)
    return 0.84 * (min(len(one), len(other)) > 3 and OSA.distance(one, other) == 1)
