"""Reading and writing tables.

Text flows from `source` (blocks of lines) through `find_table` (separator, header) and `rows`
(cells) to `columns` (numbers, dates, labels). A `workbook` joins as text, `parquet` as cells.
"""
