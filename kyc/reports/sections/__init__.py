"""The parts from which the case report, the closing memo and the EDD review are put together."""
