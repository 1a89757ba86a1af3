"""Learning: the two learners, their settings, and the folder that keeps a run."""
