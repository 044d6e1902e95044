"""The teacher's guide."""
