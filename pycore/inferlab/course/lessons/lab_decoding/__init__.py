"""The page of exercise 3. Its checks are in `course/exercises/decoding.py`."""
