"""What the HTML page of all records shows besides them."""
