"""Neo4j: the driver, the local server, the stored format and the MCP client."""
