"""Command lines, as click, typer and argparse build them."""
