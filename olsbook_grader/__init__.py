"""Hand out assignments and grade a class."""
