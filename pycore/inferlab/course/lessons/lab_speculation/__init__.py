"""The page of exercise 7. Its checks are in `course/exercises/speculation.py`."""
