"""What waits for the owner, and the one path from a tap to an action."""
