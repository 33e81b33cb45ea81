"""The version: how large a release it makes, and what a library may change in one."""
