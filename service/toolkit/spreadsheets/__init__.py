"""The one reader of tables, for every importer: `reading.read_table(content, columns)`."""
