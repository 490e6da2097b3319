"""The sentences of the documents. They name no score and no tool, and argue nobody's innocence."""
