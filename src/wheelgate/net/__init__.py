"""HTTP: one kind of session for every host, and downloads that are verified and cached."""
