"""The graph's live schema, as Neo4j's MCP server reports it."""

from typing import Any

from pydantic import BaseModel

from kyc.graph.free_cypher import FreeCypher
from kyc.graph.vocabulary import is_bookkeeping
from kyc.schemas import Block, Result, Table, Tree
from kyc.text import count, listing
from kyc.tools.core.arguments import Arguments
from kyc.tools.core.definition import tool


class NodeType(BaseModel):
    label: str
    properties: dict[str, str]


class RelationshipType(BaseModel):
    start: str
    type: str
    end: str
    properties: dict[str, str]

    @property
    def pattern(self) -> str:
        return f"(:{self.start})-[:{self.type}]->(:{self.end})"


class Schema(Result):
    nodes: list[NodeType]
    relationships: list[RelationshipType]

    def headline(self) -> str:
        if not self.nodes:
            return "The graph is empty."
        types = {relationship.type for relationship in self.relationships}
        return (
            f"The graph has {count(len(self.nodes), 'label')} ({listing((node.label for node in self.nodes), 30)}) "
            f"and {count(len(types), 'relationship type')}."
        )

    def details(self) -> list[str]:
        sentences = []
        for node in self.nodes:
            typed = ", ".join(f"{name} ({kind})" for name, kind in node.properties.items())
            sentences.append(f"The label {node.label} has the properties {typed}.")
        for link in self.relationships:
            properties = f", with {', '.join(link.properties)}" if link.properties else ""
            sentences.append(f"The graph has the relationship {link.pattern}{properties}.")
        return sentences

    def view(self) -> list[Block]:
        labels = [(node.label, ", ".join(node.properties)) for node in self.nodes]
        blocks: list[Block] = [Table(("Label", "Properties"), labels)]
        if self.relationships:
            patterns = [f"{link.pattern} {', '.join(link.properties)}".strip() for link in self.relationships]
            blocks.append(Tree("Relationships", patterns))
        return blocks


def _properties(entry: dict[str, Any]) -> dict[str, str]:
    """The older server describes a property with an object, the newer with its type alone."""
    types = {}
    for name, described in sorted(entry.get("properties", {}).items()):
        if not is_bookkeeping(name):
            types[name] = described if isinstance(described, str) else described.get("type", "")
    return types


def _nodes(reply: Any) -> dict[str, dict[str, Any]]:
    """The server's entry for each label of the data."""
    if not isinstance(reply, dict):
        reply = {entry["key"]: entry["value"] for entry in reply}
    nodes = {}
    for name, entry in sorted(reply.items()):
        if entry["type"] == "node" and not is_bookkeeping(name):
            nodes[name] = entry
    return nodes


def _relationships(nodes: dict[str, dict[str, Any]]) -> list[RelationshipType]:
    """APOC reports one direction for each label and type, so a type that runs both ways shows only from both ends."""
    found = {}
    for label, entry in nodes.items():
        for type, link in entry.get("relationships", {}).items():
            for other in link.get("labels", []):
                if other not in nodes or is_bookkeeping(type):
                    continue
                start, end = (label, other) if link["direction"] == "out" else (other, label)
                found[start, type, end] = RelationshipType(
                    start=start, type=type, end=end, properties=_properties(link)
                )
    return [found[key] for key in sorted(found)]


@tool(
    "What is the schema of the database?",
    "Show me the data model",
    "Which node labels and relationship types exist?",
    "How is the graph structured?",
    "What properties does a transaction have?",
    "What kinds of data are in here?",
    "Describe the graph's entities and fields",
    "schema",
    needs="graph",
)
def get_schema(arguments: Arguments, cypher: FreeCypher) -> Schema:
    """Show the graph's labels, properties and relationships."""
    nodes = _nodes(cypher.mcp.call("schema"))
    return Schema(
        nodes=[NodeType(label=label, properties=_properties(entry)) for label, entry in nodes.items()],
        relationships=_relationships(nodes),
        coverage="From a sample of the nodes, so a rare property may be missing.",
    )
