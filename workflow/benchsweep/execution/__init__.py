"""What happens inside a job. Only the standard library is used here."""
