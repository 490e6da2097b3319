"""The numbers behind every pattern. They are defaults, not law: `thresholds.toml` in the workspace changes them."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kyc.errors import UsageError


class Rule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class RingRule(Rule):
    max_hops: int = Field(12, ge=2, le=30)
    window_days: float = Field(14, gt=0)
    min_percent: float = Field(80, ge=0)  # of the transfer before
    max_percent: float = Field(120, gt=0)


class Thresholds(Rule):
    ring: RingRule = RingRule()
    crowd: int = Field(20, ge=2)  # above this many sharers, an identifier says nothing of any two of them
    small_employer: int = Field(10, ge=2)  # staff who bank here


def load_thresholds(home: Path) -> Thresholds:
    path = home / "thresholds.toml"
    try:
        return Thresholds.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {})
    except ValidationError as error:
        problem = error.errors()[0]
        raise UsageError(f"{path}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}.") from None
    except ValueError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None
