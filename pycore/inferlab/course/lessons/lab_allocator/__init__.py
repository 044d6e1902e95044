"""The page of exercise 5. Its checks are in `course/exercises/allocator.py`."""
