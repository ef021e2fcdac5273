"""The benchsweep command."""
