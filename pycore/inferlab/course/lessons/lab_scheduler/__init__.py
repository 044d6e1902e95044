"""The page of exercise 8. Its checks are in `course/exercises/scheduler.py`."""
