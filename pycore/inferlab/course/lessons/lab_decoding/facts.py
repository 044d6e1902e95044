from inferlab.course.exercises.decoding import EXERCISE

facts = EXERCISE.facts
