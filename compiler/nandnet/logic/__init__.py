"""Boolean algorithms that several stages share. Each module is imported by its own name."""
