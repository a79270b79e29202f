"""What is drawn inside a panel."""
