"""Small tools for every other package. Only the standard library is used here."""
