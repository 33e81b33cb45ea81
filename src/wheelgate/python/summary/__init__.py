"""The facts of one file, from one parse. They depend on its bytes alone, and hold no syntax tree."""
