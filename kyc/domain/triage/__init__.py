"""From findings and hits to a queue that a team works: its order, and the life of each alert."""
