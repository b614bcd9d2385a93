"""The rules of the method, as pure functions. Start with `schedule`."""
