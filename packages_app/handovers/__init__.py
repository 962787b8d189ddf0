"""Loading a truck, and the list that its driver signs."""
