"""Prediction and confidence bands, from the leave-one-out residuals."""
