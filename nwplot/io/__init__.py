"""Reading and writing tables.

Input flows source (blocks of lines) → layout (separator, header) → rows (cells) →
columns (numbers, dates, labels) → samples.
"""
