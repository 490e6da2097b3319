"""A draft of FinCEN's suspicious activity report: narrative, attachment and batch XML. Nothing is ever filed."""
