"""What any part may need: errors, files, numbers as text, CSV, progress and the JIT."""
