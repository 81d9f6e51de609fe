"""`python -m geoferry` is the command."""

from _geoferry_command import main

if __name__ == "__main__":
    main()
