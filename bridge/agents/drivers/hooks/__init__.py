"""An agent's hooks: putting them in place, and hearing from them."""
