"""Bank statements and payment messages: a reader for each format, and one import for all."""
