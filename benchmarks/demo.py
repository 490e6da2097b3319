"""Speed and memory on the demo graph: `python -m benchmarks.demo`."""

import random
from collections.abc import Callable
from functools import partial
from itertools import cycle

from benchmarks.common import call, neo4j_megabytes, peak_megabytes, report, seconds, workspace
from kyc.agent.conversation import Conversation
from kyc.agent.investigator import Investigator
from kyc.cli.render import Display
from kyc.cli.terminal import console
from kyc.data.generate_dataset import DEFAULT_CUSTOMERS, DEFAULT_SEED, generate
from kyc.tools.core.context import Context


def _with(context: Context, name: str, arguments: Callable[[], dict[str, object]]) -> None:
    call(context, name, **arguments())


def main() -> None:
    with workspace() as context:
        context.settings = context.settings.model_copy(update={"model": "builtin"})
        bank = generate(context.graph, context.progress, DEFAULT_CUSTOMERS, DEFAULT_SEED)
        names = cycle([party.name[:-1] for party in bank.parties[::50]])
        del bank
        customers = cycle(f"CUST_{number:05}" for number in random.Random(1).sample(range(1, 8001), 500))

        look_up = seconds(lambda: call(context, "get_customer_and_accounts", customer_id=next(customers)), 100, 20)
        report("Customer look-up", look_up * 1000, "ms", 100)
        report("All rings", seconds(lambda: call(context, "find_customer_rings", max_number_rings=10_000)), "s", 5)
        navigation: dict[str, Callable[[], dict[str, object]]] = {
            "search_entities": lambda: {"query": next(names)},
            "get_neighbors": lambda: {"entity_id": next(customers).replace("CUST", "ACCT")},
            "list_hubs": dict,
            "get_subgraph": lambda: {"entity_ids": [next(customers)]},
            "find_paths": lambda: {"from_id": next(customers), "to_id": next(customers)},
        }
        for name, arguments in navigation.items():
            report(name, 1000 * seconds(partial(_with, context, name, arguments), 40, 10), "ms", 100)
        report(
            "work_up", 1000 * seconds(lambda: call(context, "work_up", entity_id=next(customers)), 40, 5), "ms", 1000
        )
        report(
            "All patterns, whole graph", seconds(lambda: call(context, "detect_patterns", refresh=True), 1, 0), "s", 30
        )
        report("The alert queue, once swept", 1000 * seconds(lambda: call(context, "list_alerts")), "ms", 1000)

        silent = console()
        silent.quiet = True
        Investigator(context, Conversation.new(context.workspace), Display(silent)).ask("Find all rings")
        report("Python, peak, after all this and a chat turn", peak_megabytes(), "MB", 600)
        report("Neo4j, peak", neo4j_megabytes(context), "MB", 2048)


if __name__ == "__main__":
    main()
