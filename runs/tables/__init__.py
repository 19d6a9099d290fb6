"""Built-in tables: their columns, and how rows are saved and found."""
