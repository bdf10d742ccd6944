"""Any graph's state and store, for a graph of your own and for another app's database."""
