"""Runs a tool on the cases and compares what it wrote with what the peer wrote.

locations, cache, inputs    where inputs come from
cases, execute, process     run one case
readers, xlsx, snapshot     turn the files that it wrote into results
rules, compare              decide whether a tool agrees with the peer
identity                    decide whether two runs gave the very same output
recording, actions, cli     keep the peer's results; check a case; the command line
"""
