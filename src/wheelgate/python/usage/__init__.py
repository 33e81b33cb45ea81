"""How one wheel's code fares against another wheel, its upstream."""
