"""The benchmarks.

work                     the list of what is measured, with the targets
versus, scaling, scan    one kind of measurement each, giving the rows of one table
setup, process           the tools and the data; the time and memory of one command
cli                      the command line and the Markdown
"""
