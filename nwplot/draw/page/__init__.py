"""What surrounds the panels: the figure, its layout, lettering, legend and ticks."""
