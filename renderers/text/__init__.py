"""Values as chat messages."""
