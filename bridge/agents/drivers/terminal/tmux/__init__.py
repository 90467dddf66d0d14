"""tmux: listing panes, reading a screen, and input that is checked and sent in one command."""
