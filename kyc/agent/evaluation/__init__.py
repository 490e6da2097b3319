"""Question sets, and scoring a model on them."""
