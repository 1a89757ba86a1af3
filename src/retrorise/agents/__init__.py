"""What decides: Q-tables, networks, the agent file and other libraries' files."""
