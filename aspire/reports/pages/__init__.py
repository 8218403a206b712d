"""Results as web pages: written to a folder by `aspire report`, or served by `aspire view`."""
