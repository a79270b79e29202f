"""Figures: fits in, matplotlib objects out. No pyplot and no statistics."""
