"""From a file's bytes to typed columns, in one direction: `formats`, `layout`, then `columns`.

`cells` says what one text means, and `grid` is what passes from each stage to the next.
"""
