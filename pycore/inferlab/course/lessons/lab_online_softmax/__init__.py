"""The page of exercise 4. Its checks are in `course/exercises/online_softmax.py`."""
