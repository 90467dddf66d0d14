"""Agents' own protocols: Claude's mod and Codex's daemon."""
