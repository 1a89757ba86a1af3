"""The games that ship with retrorise: their descriptions, and our own drill."""
