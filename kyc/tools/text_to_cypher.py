"""A question that no other tool fits: a model writes the Cypher, and code checks it before it runs."""

import re
from contextlib import suppress
from typing import Annotated

from pydantic import Field

from kyc.errors import ModelError, Refused
from kyc.graph.connection import Graph
from kyc.graph.free_cypher import FreeCypher
from kyc.graph.schema_check import equalities, schema_problems
from kyc.graph.vocabulary import ENTITY_LABELS
from kyc.models import Messages
from kyc.models.cypher_writers import CypherWriters
from kyc.models.lazy_embedder import LazyEmbedder
from kyc.prompts import render
from kyc.text import stems
from kyc.tools.core.arguments import Arguments, Slot
from kyc.tools.core.definition import tool
from kyc.tools.cypher import Rows, run_checked
from kyc.tools.schema import Schema, get_schema

REPAIRS = 2
EXAMPLES = 6
FEW_VALUES = 10  # a property with no more than these is a vocabulary, which the model is shown
VOCABULARIES = ("kind", "channel", "currency", "country", "industry", "network")  # never one that names a person

SAMPLE = "MATCH (n:{label}) WITH n LIMIT 20000 RETURN collect(DISTINCT n.{name}) AS seen"
HAS_VALUE = "MATCH (n:{label}) WHERE n.`{name}` = $value RETURN 1 LIMIT 1"

Values = dict[tuple[str, str], list[str]]  # by label and property, as Cypher strings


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
def generate_cypher(
    arguments: QuestionArguments, cypher: FreeCypher, writers: CypherWriters, embedder: LazyEmbedder
) -> GeneratedRows:
    """Have a model write and run Cypher, for a question that query_records and the other tools can't express."""
    writer = writers.best()
    name = writer.model.name
    schema = get_schema.function(Arguments(), cypher)
    values = _vocabularies(cypher.graph, schema)
    asked = arguments.question
    # The text-to-Cypher model was trained on one message. A chat model does best if examples are its own earlier turns.
    examples = [] if writer.is_specialist else _similar_examples(embedder, asked, schema)
    for attempt in range(1, REPAIRS + 2):
        query = extract_query(writer.write(prompt(schema, values, examples, asked)))
        try:
            statement = cypher.check(query)
            problem = " ".join(_problems(statement.text, schema))
            if not problem:
                rows = run_checked(cypher, statement)
                rows.written_by_model = True
                rows.coverage += f" {name} wrote the query: check that it asks what you meant."
                rows.warnings = [*writer.warnings, *_absent_values(cypher.graph, statement.text)]
                return GeneratedRows(**dict(rows), model=name, attempts=attempt)
        except Refused as error:
            problem = re.sub(r": expected .*", ".", str(error))  # Neo4j goes on to list every keyword
        asked = render("cypher_repair", question=arguments.question, query=query, problem=problem)
    failure = f"{name} wrote no valid query in {REPAIRS + 1} tries, so nothing was searched."
    raise Refused(" ".join([failure, problem, *writer.warnings]))


def prompt(schema: Schema, values: Values, examples: list[list[str]], question: str) -> Messages:
    if not examples:
        whole = render("text_to_cypher", schema=schema, values=values, question=question)
        return [{"role": "user", "content": whole}]
    opening = render("text_to_cypher", schema=schema, values=values, question=None)
    messages = [{"role": "system", "content": opening}]
    for asked, query in examples:
        messages.append({"role": "user", "content": asked})
        messages.append({"role": "assistant", "content": query})
    messages.append({"role": "user", "content": question})
    return messages


def _similar_examples(embedder: LazyEmbedder, question: str, schema: Schema) -> list[list[str]]:
    """Of the examples that fit this graph, the nearest to the question by words and meaning, the nearest last."""
    fitting = []
    for line in render("cypher_examples").splitlines():
        asked, query = line.split(" | ")
        if not _problems(query, schema):
            fitting.append([asked, query])
    words = set(stems(question))
    nearness = []
    for example in fitting:
        shared = words.intersection(stems(" ".join(example)))
        nearness.append(len(shared) / (len(words) + 1))
    with suppress(ModelError):
        vectors = embedder.load(download=False).embed([question, *(asked for asked, _ in fitting)])
        by_meaning = vectors[1:] @ vectors[0]
        nearness = list(by_meaning + nearness)
    ranked = sorted(zip(nearness, fitting, strict=True))
    return [example for _, example in ranked[-EXAMPLES:]]


def _vocabularies(graph: Graph, schema: Schema) -> Values:
    values = {}
    for node in schema.nodes:
        if node.label in ENTITY_LABELS:
            for name in node.properties.keys() & VOCABULARIES:
                values[node.label, name] = _vocabulary(graph, node.label, name)
    return values


def _vocabulary(graph: Graph, label: str, name: str) -> list[str]:
    with graph.recording():
        seen = graph.read(SAMPLE.format(label=label, name=name))[0]["seen"]
    quoted = sorted(f"'{value}'" for value in seen if re.fullmatch(r"[\w -]{1,30}", str(value)))
    if 0 < len(quoted) <= FEW_VALUES:
        return quoted
    return [*quoted[:3], "STRING"]


def _absent_values(graph: Graph, query: str) -> list[str]:
    """A wrong guess at a value runs without error and finds nothing, which would read as "clear"."""
    warnings = []
    for label, name, value in equalities(query):
        if label in ENTITY_LABELS and not graph.read(HAS_VALUE.format(label=label, name=name), value=value):
            warnings.append(f"No {label} has the {name} {value!r}, so that part matched nothing.")
    return warnings


def extract_query(reply: str) -> str:
    if fenced := re.search(r"```(?:\s*cypher)?(.*?)(?:```|\Z)", reply, re.DOTALL | re.IGNORECASE):
        reply = fenced.group(1)
    return re.sub(r"^\s*cypher(?: query)?:?\s", "", reply.replace("\\n", "\n"), flags=re.IGNORECASE).strip()


def _problems(query: str, schema: Schema) -> list[str]:
    properties = {node.label: node.properties for node in schema.nodes}
    for relationship in schema.relationships:
        properties.setdefault(relationship.type, {}).update(relationship.properties)
    patterns = {(link.start, link.type, link.end) for link in schema.relationships}
    return schema_problems(query, properties, patterns)
