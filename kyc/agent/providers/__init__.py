"""The kinds of language model, and what each is asked to do."""
