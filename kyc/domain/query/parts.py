"""A query: a subject, conditions, measures and a shape."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

SubjectName = Literal["transactions", "customers", "parties", "accounts", "identifiers", "stakes", "cases", "alerts"]
Op = Literal["=", ">", ">=", "<", "<=", "between", "in", "contains", "mentions", "ends_with_digits", "recorded"]
Function = Literal["count", "distinct", "sum", "average", "median", "smallest", "largest", "net"]
Value = bool | int | float | Annotated[str, Field(max_length=500)]

MAX_CONDITIONS = 100
MAX_DEPTH = 8
MAX_ROWS = 10_000
ROWS = 100  # given unless a limit says otherwise
BY_MEASURE = "measure"


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid")

    def written(self) -> dict[str, Any]:
        """As a tool's arguments, without what goes without saying."""
        return self.model_dump(mode="json", exclude_defaults=True)


class Measure(Part):
    function: Function = "count"
    field: str | None = None

    @model_validator(mode="after")
    def _has_its_field(self) -> Self:
        if self.function != "count" and not self.field:
            raise ValueError(f"{self.function} needs a field")
        return self


TOTAL = Measure(function="sum", field="amount")


class Condition(Part):
    """One of: `field` with `op` and `value`; `related`; `any`; `all`; `earlier`."""

    field: str | None = None
    op: Op = "="
    value: Value | Annotated[list[Value], Field(max_length=MAX_ROWS)] | None = None
    related: str | None = Field(None, description="Has such related records. With a value, compares their measure")
    where: list["Condition"] = []
    measure: Measure = Measure()
    any: list["Condition"] = []
    all: list["Condition"] = []
    earlier: int | None = Field(None, description="Is among the records of this evidence item")
    negated: bool = False

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        kinds = [self.field, self.related, self.any, self.all, self.earlier]
        if sum(map(bool, kinds)) != 1:
            raise ValueError("a condition has exactly one of field, related, any, all and earlier")
        if not self.related and (self.where or self.measure != Measure()):
            raise ValueError("where and measure go with related")
        if self.value is None and (self.measure != Measure() or (self.field and self.op != "recorded")):
            raise ValueError("the condition needs a value")
        if isinstance(self.value, list) != (self.op in ("between", "in")):
            raise ValueError("between and in take a list, and the other operators one value")
        if self.op == "between" and isinstance(self.value, list) and len(self.value) != 2:
            raise ValueError("between takes two values")
        return self

    @property
    def inner(self) -> list["Condition"]:
        return [*self.where, *self.any, *self.all]

    @property
    def values(self) -> list[Value]:
        if self.value is None:
            return []
        return self.value if isinstance(self.value, list) else [self.value]

    def opposite(self) -> "Condition":
        return self.model_copy(update={"negated": not self.negated})


def equals(field: str, value: Value) -> Condition:
    return Condition(field=field, value=value)


def among(field: str, values: Sequence[Value]) -> Condition:
    if len(values) == 1:
        return equals(field, values[0])
    return Condition(field=field, op="in", value=list(values))


def every_condition(conditions: list[Condition]) -> Iterator[Condition]:
    """At any depth."""
    for condition in conditions:
        yield condition
        yield from every_condition(condition.inner)


class Over(Part):
    related: str
    where: list[Condition] = []


class Threshold(Part):
    op: Literal["=", ">", ">=", "<", "<="]
    value: float


class Side(Part):
    """What one side of a comparison adds to the query."""

    of: str | None = None
    where: list[Condition] = []


class Query(Part):
    subject: SubjectName
    of: str | None = Field(None, description="For transactions: the customer or account whose they are")
    where: list[Condition] = []
    measures: list[Measure] = Field([], max_length=5, description="Without any, the records are listed")
    over: Over | None = Field(None, description="Take the measure for each record, over its related records")
    group_by: list[str] = Field([], max_length=2)
    having: Threshold | None = Field(None, description="Keep the groups whose first measure passes")
    compare: list[Side] = Field([], max_length=12)
    share: list[Condition] = Field([], description="Give the share of the whole that also meets these")
    show: list[str] = Field([], max_length=20, description="Fields to give for each record listed")
    order_by: str | None = Field(None, description=f"A field, or '{BY_MEASURE}'")
    descending: bool = False
    limit: int | None = Field(None, ge=1, le=MAX_ROWS)
    offset: int = Field(0, ge=0, le=10**9)

    @model_validator(mode="after")
    def _is_of_one_shape(self) -> Self:
        if sum(map(bool, (self.over, self.group_by, self.compare, self.share))) > 1:
            raise ValueError("use only one of over, group_by, compare and share")
        if len(self.compare) == 1:
            raise ValueError("a comparison needs two sides")
        if (self.having or self.order_by == BY_MEASURE) and not (self.over or self.group_by):
            raise ValueError("having, and ordering by the measure, need over or group_by")
        if self.subject != "transactions" and (self.of or any(side.of for side in self.compare)):
            raise ValueError("only transactions take `of`")
        if self.shape != "records" and self.order_by not in (None, BY_MEASURE, *self.group_by):
            raise ValueError(f"order_by must be '{BY_MEASURE}' or one of group_by, unless records are listed")
        if self.shape != "records" and self.show:
            raise ValueError("show goes with a list of records")
        self._check_size()
        return self

    def _check_size(self) -> None:
        layer = self.conditions
        size = 0
        for _ in range(MAX_DEPTH):
            size += len(layer)
            layer = [inner for condition in layer for inner in condition.inner]
        if layer or size > MAX_CONDITIONS:
            raise ValueError(f"a query takes up to {MAX_CONDITIONS} conditions, nested up to {MAX_DEPTH} deep")

    @property
    def conditions(self) -> list[Condition]:
        """The outermost ones, wherever in the query they stand."""
        found = [*self.where, *self.share]
        if self.over:
            found += self.over.where
        for side in self.compare:
            found += side.where
        return found

    @property
    def shape(self) -> Literal["records", "figures", "ranking", "groups", "comparison", "share"]:
        if self.over:
            return "ranking"
        if self.group_by:
            return "groups"
        if self.compare:
            return "comparison"
        if self.share:
            return "share"
        return "figures" if self.measures else "records"

    @property
    def asked_measures(self) -> list[Measure]:
        return self.measures or [Measure()]

    def written(self) -> dict[str, Any]:
        measures = [measure.model_dump(exclude_none=True) for measure in self.measures]
        return super().written() | ({"measures": measures} if measures else {})

    def side(self, side: Side) -> "Query":
        """The plain query for one side of a comparison."""
        changes = {"of": side.of or self.of, "where": [*self.where, *side.where], "compare": [], "share": []}
        return self.model_copy(update=changes)
