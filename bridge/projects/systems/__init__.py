"""One adapter for each project system."""
