"""Working a case: the playbooks, the specialists, and the queue worked unattended."""
