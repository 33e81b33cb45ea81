"""What every check builds on: two wheels side by side, and how a rule is declared."""
