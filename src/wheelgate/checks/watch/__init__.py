"""What the policy names under `watch`."""
