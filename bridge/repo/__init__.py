"""What is read from a repository: git, diffs, and the files that may be sent."""
