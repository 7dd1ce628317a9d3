"""What the command-line tests have in common. The fixtures are in conftest.py.

tool       run the binary
outputs    read and compare what it wrote
ranks      build or change a rank's files
executors  run an analysis on threads, on workers or as job arrays
"""
