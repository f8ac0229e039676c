"""How large a document may be."""

MAX_CHARACTERS = 20_000_000
MAX_TEXT_BYTES = 100_000_000  # a text, Markdown or HTML file, or one line of a file of records
MAX_FILE_BYTES = 500_000_000  # any other file that is read whole, once decompressed
MAX_EXPANSION = 200  # of a compressed file of records, past its first MAX_TEXT_BYTES
