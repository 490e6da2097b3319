"""A question that no other tool fits: a model writes the Cypher, and code checks it before it runs."""

import re
from typing import Annotated

from pydantic import Field

from kyc.errors import ModelError, Refused
from kyc.graph import guard
from kyc.models import Complete
from kyc.prompts import render
from kyc.text import stems
from kyc.tools.core.arguments import Arguments, Slot
from kyc.tools.core.context import Context
from kyc.tools.core.definition import tool
from kyc.tools.core.schema_check import schema_problems
from kyc.tools.cypher import Rows, run_checked
from kyc.tools.schema import Schema, get_schema

REPAIRS = 2
EXAMPLES = 3


class QuestionArguments(Arguments):
    question: Annotated[str, Slot.QUESTION] = Field(max_length=4000, description="Complete, with any ids spelled out")


class GeneratedRows(Rows):
    model: str
    attempts: int


@tool(
    "How many customers are there?",
    "Which country has the most customers?",
    "What is the average transaction amount by channel?",
    "Count the accounts opened in 2024",
    "List the ten largest transactions in the bank",
    "How many PEPs are on the watchlist?",
    "Which customers have no account?",
    "Which customers were born before 1950?",
    "How many devices are not used by anyone?",
    "Write a Cypher query that lists companies by number of employees",
    "What percentage of all payments are in euros?",
    "List the watchlisted customers",
)
def generate_cypher(context: Context, arguments: QuestionArguments) -> GeneratedRows:
    """Answer a data question that no other tool fits, such as a count or a ranking, by writing and running Cypher."""
    name, complete, warnings = _cypher_writer(context)
    schema = get_schema.function(context, Arguments())
    examples, query, problem = _similar_examples(arguments.question, schema), "", ""
    for attempt in range(1, REPAIRS + 2):
        prompt = render(
            "text_to_cypher",
            schema=schema,
            examples=examples,
            question=arguments.question,
            query=query,
            problem=problem,
        )
        reply = complete(prompt)
        context.tokens.update(input=reply.input_tokens, output=reply.output_tokens)
        query = extract_query(reply.text)
        try:
            statement = guard.check(context.graph, query, context.settings.query_seconds)
            if not (problem := " ".join(_problems(statement.text, schema))):
                rows = run_checked(context, statement)
                rows.coverage += f" {name} wrote the query: check that it asks what you meant."
                return GeneratedRows(**dict(rows) | {"warnings": warnings}, model=name, attempts=attempt)
        except Refused as error:
            problem = str(error)
    raise Refused(
        " ".join([f"{name} wrote no valid query in {REPAIRS + 1} tries, so nothing was searched.", problem, *warnings])
    )


def _cypher_writer(context: Context) -> tuple[str, Complete, list[str]]:
    from kyc.models.ollama import Ollama

    ollama, wanted = Ollama(context.settings), context.settings.cypher_model
    if ollama.has(wanted):
        return wanted, ollama.completer(wanted), []
    pull = f"Get the text-to-Cypher model with `ollama pull {wanted}`."
    if chat := context.chat_model():
        return *chat, [f"The chat model was used. {pull}"]
    raise ModelError(f"There is no language model to write the query, so nothing was searched. {pull}")


def _similar_examples(question: str, schema: Schema) -> list[list[str]]:
    """Of the examples that fit this graph, those with most words in common with the question, the nearest last."""
    words = {word for word in stems(question) if len(word) > 2}
    examples = [line.split(" | ") for line in render("cypher_examples").splitlines()]
    fitting = [example for example in examples if not _problems(example[1], schema)]
    return sorted(fitting, key=lambda example: len(words & set(stems(" ".join(example)))))[-EXAMPLES:]


def extract_query(reply: str) -> str:
    if fenced := re.search(r"```(?:\s*cypher)?(.*?)(?:```|\Z)", reply, re.DOTALL | re.IGNORECASE):
        reply = fenced.group(1)
    return re.sub(r"^\s*cypher(?: query)?:?\s", "", reply.replace("\\n", "\n"), flags=re.IGNORECASE).strip()


def _problems(query: str, schema: Schema) -> list[str]:
    properties = {node.label: set(node.properties) for node in schema.nodes}
    for relationship in schema.relationships:
        properties.setdefault(relationship.type, set()).update(relationship.properties)
    return schema_problems(query, properties, {(r.start, r.type, r.end) for r in schema.relationships})
