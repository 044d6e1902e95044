from inferlab.course.exercises.prefix import EXERCISE

facts = EXERCISE.facts
