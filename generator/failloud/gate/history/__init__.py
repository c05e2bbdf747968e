"""What earlier deliveries looked like, and a new one set against them."""
