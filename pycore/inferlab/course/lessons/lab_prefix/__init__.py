"""The page of exercise 6. Its checks are in `course/exercises/prefix.py`."""
