"""The command line. One file per command, each importing what it needs only when it runs."""
