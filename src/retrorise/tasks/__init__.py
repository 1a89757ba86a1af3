"""What is played: a task as data, and one adapter per kind of game."""
