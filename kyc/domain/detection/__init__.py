"""The patterns of laundering, and the networks made from them. Start at `examining.py`."""
