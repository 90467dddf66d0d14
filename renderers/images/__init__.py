"""Screens, diffs and roadmaps as PNG."""
