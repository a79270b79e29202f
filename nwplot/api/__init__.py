"""`nwplot.fit`: from arrays, frames and files to fits."""
