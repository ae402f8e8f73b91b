"""What svmea says about a study: one file a question, with its sentences, tables and charts.

A view is a generator of blocks. The pages, the report and the command line only render them.
"""
