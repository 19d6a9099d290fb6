"""The REST API's routes for runs and triggers, and the objects that it gives."""
