"""The owner's words and files on their way to an agent."""
