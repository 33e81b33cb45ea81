from tests.support.remote import elsewhere, index, offline

__all__ = ["elsewhere", "index", "offline"]
