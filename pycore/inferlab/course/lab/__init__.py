"""The lab: runs what a learner writes, and says what came of it."""
