"""The planner's page. Its code is in `course/planning/`, which loads only when it is asked."""
