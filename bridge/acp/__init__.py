"""A process of its own that keeps one ACP agent, and is its shim. It outlives the bridge."""
