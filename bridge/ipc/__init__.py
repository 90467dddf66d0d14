"""How other processes reach a machine: its socket, and the link over SSH."""
