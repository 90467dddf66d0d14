"""The channels to an agent. Each reports what it observes and carries out actions, and decides nothing."""
