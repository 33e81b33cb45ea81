"""The only reader of Python source. Nothing here runs any of it."""
