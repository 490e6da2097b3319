import pytest

from benchmarks.detection import matched, shapes
from kyc.domain.detection.findings import PRECEDENCE, RULES
from kyc.tools.core import whole_sweep
from tests.banks import load, payment
from tests.domain.test_detectors import CASES, series


def test_each_rule_and_its_twin(empty, call):
    payments = [
        p._replace(
            id=f"{name}/{p.id}", source=p.source and f"{name}/{p.source}", target=p.target and f"{name}/{p.target}"
        )
        for name, (own, _) in CASES.items()
        for p in own
    ]
    load(empty.graph, payments)
    result = call(empty, "detect_patterns")
    found = {name: [f.kind for f in result.findings if f.account_ids[0].startswith(f"{name}/")] for name in CASES}
    assert found == {name: kinds for name, (_, kinds) in CASES.items()}
    assert all(f.thresholds and f.reasons and f.innocent_explanation and f.transactions for f in result.findings)
    assert "inconclusive" in result.coverage
    assert "part of larger findings" in call(empty, "detect_patterns", kinds=["fan_in"]).warnings[0]


def test_owners_are_counted_and_not_accounts(empty, call):
    cash = [payment(f"K{n}", None, f"S{n}", 40 + n, 9500) for n in range(3)]
    owners = [("C", f"S{n}") for n in range(3)]
    load(empty.graph, [*CASES["five senders"][0], *cash], [{"id": "C", "name": "Ana"}], owners)
    (finding,) = call(empty, "detect_patterns").findings
    assert (finding.kind, finding.customer_ids, finding.reasons[1]) == ("structuring", ["C"], "several accounts (+20)")


def test_without_a_rate_the_finding_is_kept_and_says_so(empty, call):
    load(empty.graph, series(*((None, "A", day, 9000, "CHF") for day in range(3))))
    assert [f.amounts_compared for f in call(empty, "detect_patterns").findings] == [False]
    load(empty.graph, rates=[("2025-01-01", "CHF", "2")])
    assert [f.kind for f in call(empty, "detect_patterns").findings] == ["large_cash"] * 3


def test_alerts_are_kept_until_data_or_thresholds_change(bank, call, monkeypatch):
    first = call(bank, "list_alerts").alerts
    assert first[0].customer_id == "C1"
    assert first[0].reasons == ["ring +75", "far above its own usual level +10", "watchlisted +20", "PEP +10"]
    call(bank, "create_memory", content="x", customer_ids=["C1"])
    with monkeypatch.context() as patch:
        patch.setattr(whole_sweep, "sweep_snapshot", None)
        assert call(bank, "list_alerts").alerts == first
    assert call(bank, "list_alerts", refresh=True).alerts == first
    (bank.settings.home / "thresholds.toml").write_text("[ring]\nmax_hops = 2\n")
    assert "ring" not in {kind for alert in call(bank, "list_alerts").alerts for kind in alert.kinds}


def test_one_hub_doesnt_merge_the_networks(empty, call):
    ids = [f"C{n:02}" for n in range(30)]
    shared = [(id, "ip", "CARRIER", "x") for id in ids] + [
        (id, "device", f"D{n // 3}", "x") for n, id in enumerate(ids[:6])
    ]
    load(empty.graph, customers=[{"id": id, "name": id} for id in ids], identifiers=shared)
    result = call(empty, "find_networks")
    assert sorted(sorted(network.customer_ids) for network in result.networks) == [ids[:3], ids[3:6]]
    assert result.hubs_left_out == ["CARRIER"] and "1 shared_identity" in result.networks[0].summary


def test_the_demo_against_its_truth_and_one_entity_against_the_whole(demo, call, truth):
    findings = call(demo, "detect_patterns", limit=10_000).findings
    planted, found = shapes(plant for plant in truth if not plant["innocent"]), shapes(map(dict, findings))
    planted_kinds = {shape[0] for shape in planted} & set(PRECEDENCE)
    assert len(planted_kinds) == 9
    for kind in planted_kinds:
        recalled = [matched(shape, found) for shape in planted if shape[0] == kind]
        right = [matched(shape, planted) for shape in found if shape[0] == kind]
        assert sum(recalled) >= 0.95 * len(recalled) and sum(right) >= 0.9 * len(right), kind
    for finding in {finding.kind: finding for finding in reversed(findings)}.values():
        for customer in {*finding.customer_ids[:2], *finding.principal_customers[:2]}:
            worked_up = call(demo, "work_up", entity_id=customer)
            theirs = {
                f.id for f in findings if customer in (f.principal_customers if f.kind in RULES else f.customer_ids)
            }
            assert {f.id for f in worked_up.patterns.findings} == theirs
    assert worked_up.not_checked and worked_up.view()


@pytest.mark.parametrize("content", ["[ring]\nmax_hop = 3", "[ring"])
def test_bad_thresholds_get_one_line(bank, kyc, content):
    (bank.folder.home / "thresholds.toml").write_text(content)
    outcome = kyc("tool", "detect_patterns")
    assert outcome.code == 1 and "thresholds.toml" in outcome.err and outcome.err.count("\n") == 1
