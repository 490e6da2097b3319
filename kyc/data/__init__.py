"""The synthetic bank, the importers and the bulk loader that they share."""
