"""Real browsers for a task's challenges."""
