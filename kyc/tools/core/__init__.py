"""What the tools share: how one is defined, what it returns, and how it finds entities and payments."""
