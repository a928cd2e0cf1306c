"""The pages of a person or company that cases and permits name."""
