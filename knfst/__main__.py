"""`python -m knfst` is the `knfst` command."""

from knfst.cli import main

if __name__ == "__main__":
    main()
