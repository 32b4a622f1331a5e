"""What labels add to a fitted matcher."""
