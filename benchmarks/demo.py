"""Speed and memory on the demo graph: `python -m benchmarks.demo`."""

import random
from itertools import cycle

from benchmarks.common import call, neo4j_megabytes, peak_megabytes, report, seconds, workspace
from kyc.agent.conversation import Conversation
from kyc.agent.investigator import Investigator
from kyc.cli.render import Display
from kyc.cli.terminal import console
from kyc.data.generate_dataset import DEFAULT_CUSTOMERS, DEFAULT_SEED, generate


def main() -> None:
    with workspace() as context:
        context.settings = context.settings.model_copy(update={"model": "builtin"})
        generate(context.graph, context.progress, DEFAULT_CUSTOMERS, DEFAULT_SEED)
        customers = cycle(f"CUST_{number:05}" for number in random.Random(1).sample(range(1, 8001), 500))

        look_up = seconds(lambda: call(context, "get_customer_and_accounts", customer_id=next(customers)), 100, 20)
        report("Customer look-up", look_up * 1000, "ms", 100)
        report("All rings", seconds(lambda: call(context, "find_customer_rings", max_number_rings=10_000)), "s", 5)

        silent = console()
        silent.quiet = True
        Investigator(context, Conversation.new(context.workspace), Display(silent)).ask("Find all rings")
        report("Python, peak, after all this and a chat turn", peak_megabytes(), "MB", 600)
        report("Neo4j, peak", neo4j_megabytes(context), "MB", 2048)


if __name__ == "__main__":
    main()
