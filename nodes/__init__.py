"""The nodes of the graph, one file each. What they share is in the folders beside them."""
