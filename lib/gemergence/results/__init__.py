"""What the measures return, and how it prints."""
