"""HTTP routes, as FastAPI, Starlette and Flask build them."""
