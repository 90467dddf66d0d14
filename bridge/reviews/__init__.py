"""What a turn has changed, the files that it offers, and taking it back."""
