"""Assignments: checks that give hints, student versions, and grading a class."""
