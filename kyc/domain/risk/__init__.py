"""Customer risk: a sum of factors that a person can add up."""
