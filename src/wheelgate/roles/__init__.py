"""What each file of a wheel is for: public API, a test, vendored or generated code, a migration, or clutter."""
