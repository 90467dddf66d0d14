"""Codex's shared daemon, as measured on version 0.177.4. gonogo joins one, and never starts one."""
