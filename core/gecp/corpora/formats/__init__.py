"""The readers of each file layout. `gecp.corpora.reading` chooses among them."""
