"""Sanctions lists, read as they are published."""
