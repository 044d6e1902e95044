"""The page of exercise 2. Its checks are in `course/exercises/attention.py`."""
