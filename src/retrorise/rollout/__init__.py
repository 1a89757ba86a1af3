"""Playing: recorded episodes and evaluation."""
