"""What a running node works with: services, model calls, events, pauses and a way to stop."""
