import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "kyc"
MAY_IMPORT = {
    "cli": {"agent", "tools", "data", "graph", "models", "reports"},
    "reports": {"tools", "graph"},
    "agent": {"tools", "graph", "models"},
    "tools": {"graph", "models"},
    "data": {"graph"},
}
OWNERS = {"neo4j": "graph", "agents": "agent", "rich": "cli", "prompt_toolkit": "cli"}


def test_imports_run_one_way():
    wrong = []
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__main__.py"}:
        layer = path.relative_to(PACKAGE).parts[0]
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            for top, inner, *_ in (f"{name}.".split(".") for name in names or [getattr(node, "module", None) or ""]):
                is_layer = top == "kyc" and inner in {"cli", *MAY_IMPORT["cli"]}
                if (is_layer and inner not in {layer, *MAY_IMPORT.get(layer, ())}) or OWNERS.get(top, layer) != layer:
                    wrong.append(f"{path.name} imports {top}.{inner}")
    assert wrong == []
