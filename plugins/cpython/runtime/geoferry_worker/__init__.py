"""geoferry's side of the process in which users' Python runs. It is no API for plugins or scripts.

geoferry calls the functions of these modules by name, as in `formats.read`, so a new module needs no registering.
Arguments and results are None, bool, int, float, str, bytes, and lists, tuples and dicts of exactly these classes.
"""
