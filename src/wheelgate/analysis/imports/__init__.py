"""What code imports, on which interpreters, and whether the wheel or its requirements supply it."""
