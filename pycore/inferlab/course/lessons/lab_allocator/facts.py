from inferlab.course.exercises.allocator import EXERCISE

facts = EXERCISE.facts
