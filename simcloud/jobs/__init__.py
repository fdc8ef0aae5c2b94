"""Jobs: commands that run to their end, such as migrations."""
