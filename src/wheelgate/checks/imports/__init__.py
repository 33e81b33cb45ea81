"""Whether the wheel's code loads: its imports, its syntax and its entry points."""
