"""Enlarging a raw capture of the 910B or 310B.

Copy k is shifted by k periods on the host's clock and the device's. Task ids go on from copy to copy; when a stream
runs out of them they start again, and both sides get a flip record. Other kinds of record are copied once.
"""
