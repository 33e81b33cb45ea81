"""What each Python has: its syntax, its standard modules, and the systems that it runs on."""
