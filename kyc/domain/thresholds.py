"""The numbers behind every pattern. They are defaults, not law: `thresholds.toml` in the workspace changes them."""

from pydantic import BaseModel, ConfigDict, Field


class Rule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class RingRule(Rule):
    max_hops: int = Field(12, ge=2, le=30)
    window_days: float = Field(14, gt=0)
    min_percent: float = Field(80, ge=0)  # of the transfer before
    max_percent: float = Field(120, gt=0)


class FanRule(Rule):
    min_parties: int = Field(5, ge=2)
    window_days: float = Field(14, gt=0)


class HubRule(FanRule):
    min_parties: int = Field(3, ge=2)  # on each side, or as intermediaries


class StructuringRule(Rule):
    min_items: int = Field(3, ge=2)
    min_usd: float = Field(8000, ge=0)
    max_usd: float = Field(10_000, gt=0)  # the US cash report starts above 10,000, so exactly that is under the line
    window_days: float = Field(7, gt=0)


class PassThroughRule(Rule):
    min_percent: float = Field(90, gt=0, le=100)
    window_hours: float = Field(72, gt=0)
    min_repeats: int = Field(3, ge=1)
    large_usd: float = Field(10_000, ge=0)  # from here on, once is enough
    new_account_days: float = Field(90, ge=0)


class DormantRule(Rule):
    quiet_days: float = Field(180, gt=0)
    min_usd: float = Field(10_000, ge=0)
    window_days: float = Field(14, gt=0)


class IdentityRule(Rule):
    min_document_sharers: int = Field(2, ge=2)
    min_sharers: int = Field(3, ge=2)  # of a device, card, phone or email
    max_household: int = Field(6, ge=0)


class ChainRule(Rule):
    min_hops: int = Field(4, ge=3, le=30)
    gap_hours: float = Field(72, gt=0)  # from one transfer to the next
    min_percent: float = Field(80, ge=0)  # of the transfer before
    max_percent: float = Field(120, gt=0)


class BipartiteRule(Rule):
    min_payments: int = Field(6, ge=4)
    window_days: float = Field(14, gt=0)


class LargeCashRule(Rule):
    above_usd: float = Field(10_000, ge=0)


class ProfileRule(Rule):
    factor: float = Field(3, gt=0)  # times the declared monthly turnover
    min_usd: float = Field(10_000, ge=0)


class CountryRule(Rule):
    min_usd: float = Field(0, ge=0)  # with one country in a month


class QueueRule(Rule):
    regular_payments: int = Field(5, ge=3)  # between two parties, from which on they deal regularly
    routine_below_usd: float = Field(10_000, ge=0)
    refund_below_usd: float = Field(2000, ge=0)  # the lowest sum from which a US firm must report suspicion
    min_chance: float = Field(0.1, ge=0, le=1)  # at which the learned order raises someone with no finding


class Thresholds(Rule):
    ring: RingRule = RingRule()
    fan_in: FanRule = FanRule()
    fan_out: FanRule = FanRule()
    gather_scatter: HubRule = HubRule()
    scatter_gather: HubRule = HubRule()
    structuring: StructuringRule = StructuringRule()
    pass_through: PassThroughRule = PassThroughRule()
    dormant_reactivation: DormantRule = DormantRule()
    shared_identity: IdentityRule = IdentityRule()
    chain: ChainRule = ChainRule()
    bipartite: BipartiteRule = BipartiteRule()  # and each layer of a stack
    large_cash: LargeCashRule = LargeCashRule()
    profile_deviation: ProfileRule = ProfileRule()
    high_risk_country: CountryRule = CountryRule()
    queue: QueueRule = QueueRule()
    min_usd: float = Field(0, ge=0)  # a finding worth less is dropped
    crowd: int = Field(20, ge=2)  # above this many sharers, an identifier says nothing of any two of them
    small_employer: int = Field(10, ge=2)  # staff who bank here
    hub_degree: int = Field(150, ge=2)  # above this, navigation doesn't pass through an account or a customer

    def rule_of(self, kind: str) -> Rule:
        rule: Rule = getattr(self, "bipartite" if kind == "stack" else kind)
        return rule
