"""Memory over time: records that are only ever added, and the search over them."""
