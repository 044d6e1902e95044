"""Grades hand-ins from their raw answers, for the teacher's page and for `inferlab grade`."""
