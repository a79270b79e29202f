"""`python -m nwplot`."""

from nwplot.cli import main

if __name__ == "__main__":
    main()
