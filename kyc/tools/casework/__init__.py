"""Cases: their steps, and the map that code gathers while one is open."""
