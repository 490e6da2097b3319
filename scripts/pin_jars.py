"""Rewrite kyc/graph/jars.txt. For maintainers who change the Neo4j version; needs Maven."""

import hashlib
import subprocess
import tempfile
from pathlib import Path

# APOC's all-in-one jar is published only for early 5.26 patches, and its bundled commons-lang breaks later
# servers. So take its plain jars, and Guava, which apoc.meta needs but doesn't declare.
ROOTS = [
    "org.neo4j:neo4j:5.26.30",
    "org.neo4j.procedure:apoc-core:5.26.19",
    "org.neo4j.procedure:apoc-common:5.26.19",
    "com.google.guava:guava:33.4.0-jre",
]
DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
POM = (
    "<project><modelVersion>4.0.0</modelVersion><groupId>kyc</groupId><artifactId>pins</artifactId>"
    "<version>1</version><dependencies>{}</dependencies></project>"
)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format("".join(DEPENDENCY.format(*r.split(":")) for r in ROOTS)))
        options = ["-DincludeScope=runtime", "-DoutputFile=list.txt", "-DoutputAbsoluteArtifactFilename=true"]
        subprocess.run(["mvn", "-q", "-B", "dependency:list", *options], cwd=folder, check=True)
        resolved = [line.split()[0] for line in Path(folder, "list.txt").read_text().splitlines() if ":jar:" in line]
    pins = []
    for entry in resolved:
        group, artifact, _, *classifier, version, _, path = entry.split(":")
        content = Path(path).read_bytes()
        coordinates = ":".join([group, artifact, version, *classifier])
        pins.append(f"{coordinates} {len(content)} {hashlib.sha256(content).hexdigest()}\n")
    target = Path(__file__).parents[1] / "kyc" / "graph" / "jars.txt"
    target.write_text("# Coordinates, bytes and SHA-256. Written by scripts/pin_jars.py.\n" + "".join(sorted(pins)))


if __name__ == "__main__":
    main()
