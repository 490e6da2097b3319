"""The filing institution's own details, which `institution.toml` in the workspace holds."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field

from kyc.domain.thresholds import Rule
from kyc.files import write_private
from kyc.workspace.thresholds import load_toml

FILE = "institution.toml"
TEMPLATE = """\
# The institution's details, for SAR drafts. Whatever is left empty becomes a visible placeholder.
name = ""
tin = ""                       # its EIN: nine digits
regulator = ""                 # CFTC, FDIC, Federal Reserve, FHFA, IRS, NCUA, OCC, SEC or none
kind = ""                      # depository, casino, housing GSE, insurance, lender, MSB or securities
street = ""
city = ""
state = ""                     # as VA
zip = ""
country = ""                   # as US
phone = ""
transmitter_control_code = ""  # from BSA E-Filing
contact_office = ""            # whom law enforcement should ask
contact_phone = ""

# A branch, under the name that payments give it:
# [branches."Old Town"]
# street = ""
# city = ""
# state = ""
# zip = ""
# country = ""
"""


def _bare(value: Any) -> Any:
    """FinCEN takes numbers without their punctuation."""
    return re.sub(r"[\s().+-]", "", value) if isinstance(value, str) else value


Bare = Annotated[str, BeforeValidator(_bare)]


class Place(Rule):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    street: str = Field("", max_length=100)
    city: str = Field("", max_length=50)
    state: str = Field("", max_length=3)
    zip: Bare = Field("", max_length=9)
    country: str = Field("", max_length=2)


class Institution(Place):
    name: str = Field("", max_length=150)
    tin: Bare = Field("", max_length=25)
    regulator: Literal["", "CFTC", "FDIC", "Federal Reserve", "FHFA", "IRS", "NCUA", "OCC", "SEC", "none"] = ""
    kind: Literal["", "depository", "casino", "housing GSE", "insurance", "lender", "MSB", "securities"] = ""
    phone: Bare = Field("", max_length=16)
    transmitter_control_code: str = Field("", max_length=25)
    contact_office: str = Field("", max_length=150)
    contact_phone: Bare = Field("", max_length=16)
    branches: dict[str, Place] = {}


def load_institution(home: Path) -> Institution:
    return load_toml(home / FILE, Institution)


def offer_template(home: Path) -> Path:
    """The file, which is made if there is none, so that there is something to fill in."""
    path = home / FILE
    if not path.exists():
        write_private(path, TEMPLATE)
    return path
