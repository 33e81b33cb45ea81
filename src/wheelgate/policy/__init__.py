"""The policy file, its waivers and the verdict."""
