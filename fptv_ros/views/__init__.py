"""Pictures, pages and files that show results."""
