def pytest_make_parametrize_id(val, argname):
    """A whole program is too long to name a test. pytest numbers the ids that repeat."""
    return argname if isinstance(val, str) and "\n" in val else None
