"""The nine patterns. Detection reads amounts, times, owners and whether a payment is cash; never a label."""
