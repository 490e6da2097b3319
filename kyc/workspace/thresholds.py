"""The bank's own changes to the thresholds and to the risk policy."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from kyc.domain.risk.policy import RiskPolicy
from kyc.domain.thresholds import Rule, Thresholds
from kyc.errors import UsageError

R = TypeVar("R", bound=Rule)


def load_thresholds(home: Path) -> Thresholds:
    return load_toml(home / "thresholds.toml", Thresholds)


def load_risk_policy(home: Path) -> RiskPolicy:
    return load_toml(home / "risk.toml", RiskPolicy)


def with_changes(thresholds: Thresholds, changes: list[str]) -> Thresholds:
    """Each change is a line as the file would have it, such as "fan_in.min_parties=8"."""
    try:
        changed = tomllib.loads("\n".join(changes))
    except ValueError:
        raise UsageError("Write each change once, as SETTING=VALUE, such as fan_in.min_parties=8.") from None
    settings = thresholds.model_dump()
    for name, value in changed.items():
        is_a_table = isinstance(value, dict) and isinstance(settings.get(name), dict)
        settings[name] = settings[name] | value if is_a_table else value
    return _checked(settings, Thresholds, "That can't be tried")


def load_toml(path: Path, shape: type[R]) -> R:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from None
    return _checked(settings, shape, str(path))


def _checked(settings: dict[str, Any], shape: type[R], source: str) -> R:
    try:
        return shape.model_validate(settings)
    except ValidationError as error:
        problem = error.errors()[0]
        raise UsageError(f"{source}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}.") from None
