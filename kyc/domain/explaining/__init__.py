"""The search for an alert's innocent explanation, and the outcome that is proposed from it."""
