"""The page of exercise 1. Its checks are in `course/exercises/kv_bytes.py`."""
