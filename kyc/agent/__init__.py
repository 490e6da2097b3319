"""The Agents SDK loop and the models that drive it."""
