"""What changed between two wheels, file by file and line by line. `report` renders it."""
