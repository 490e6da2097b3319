"""Searching the web for news of a subject, through a service that the user has chosen."""
