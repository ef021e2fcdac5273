"""What is left to run: batches, their cost, checks before spending, and resuming."""
