"""What gonogo knows of each kind of agent."""
