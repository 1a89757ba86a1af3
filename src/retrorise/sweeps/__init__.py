"""Many runs from one file: tasks × variants × seeds, on this machine or on a Ray cluster."""
