"""What assignments and exercises import: `checks`, which judge an answer and give hints."""
