"""The alert queue: putting it together, working it, training its order, and trying other thresholds."""
