"""What the tools share about documents, and what a person does with them."""
