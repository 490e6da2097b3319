"""The synthetic bank, built in memory: its people, their ordinary year, and the patterns planted in it."""
