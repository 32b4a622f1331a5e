"""The jobs that the command line, Python and the service share.

Each takes typed options and returns a result.
"""
