"""The conditional distribution p(t|x)."""
