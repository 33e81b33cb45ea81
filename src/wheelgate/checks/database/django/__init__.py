"""Django's migration graph, operations and model fields."""
