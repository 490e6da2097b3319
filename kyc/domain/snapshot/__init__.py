"""The whole bank in arrays, for the work that reads every payment. Importing it imports NumPy."""
