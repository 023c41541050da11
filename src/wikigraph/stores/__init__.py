"""Other people's triple stores: pushing to one, and querying it."""
