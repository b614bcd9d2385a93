"""The tools that models may query, and how a query is answered."""
