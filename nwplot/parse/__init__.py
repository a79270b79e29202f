"""From text to numbers and dates, for a table's cells and for typed values alike."""
