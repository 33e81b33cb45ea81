"""One folder for each subject, with its reading, its comparison and its rules.

A folder's modules whose names end in `rules` declare its rules. No subject imports another.
"""
