"""What the user declares: campaigns, sites and apps, and the cases that they expand to."""
