from tests.support.remote import index, offline

__all__ = ["index", "offline"]
