"""Where the table lies in a sheet or a text file: its header, and the rows of patients."""
