"""The pages for workflows, runs, the inbox and files."""
