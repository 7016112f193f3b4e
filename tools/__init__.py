"""Scripts for people who work on the book."""
