# A Neo4j server of your own, in place of the one that kyc manages.
# Set NEO4J_PASSWORD and NEO4J_URI=bolt://127.0.0.1:7687 in .env, then run `docker compose up -d`.
services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    ports:
      - "127.0.0.1:7687:7687"
      - "127.0.0.1:7474:7474"
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?Set NEO4J_PASSWORD in .env, to eight characters or more}"
      NEO4J_PLUGINS: '["apoc"]'
      NEO4J_dbms_security_procedures_unrestricted: "apoc.meta.*"
      NEO4J_dbms_security_procedures_allowlist: "apoc.meta.*,apoc.version,apoc.coll.*,apoc.map.*,apoc.text.*,apoc.date.*"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_db_transaction_timeout: 10m
      NEO4J_server_memory_heap_max__size: 1g
      NEO4J_server_memory_pagecache_size: 512m
    volumes:
      - neo4j-data:/data

volumes:
  neo4j-data:
