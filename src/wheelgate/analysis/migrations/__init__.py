"""What the migrations in a wheel are, what they do and how they chain, read without running them."""
