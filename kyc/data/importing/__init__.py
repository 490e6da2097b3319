"""`kyc import`: from files as people save them to checked records in the graph."""
