"""An agent's tmux pane: reading its screen, and guarded keys and pastes."""
