"""Makes environments, and runs a wheel's code in them. What it sees goes to the rules in checks/probe."""
