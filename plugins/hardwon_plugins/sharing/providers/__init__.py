"""External providers: listing, trusting, searching, syncing and copying them."""
