"""Choosing bandwidths."""
