"""Making a draft from the actor's reply, or from the user's code."""
