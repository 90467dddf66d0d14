"""The chat's commands, a file for each family."""
