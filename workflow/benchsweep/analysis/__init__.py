"""Statuses, statistics and tables, all derived from the store."""
