"""What the workflow scripts call: each module turns one kind of job's files into calls."""
