"""`aspire api`."""


def api() -> None:
    """Print the reference of the tools and types that programs use, as Markdown."""
    from aspire.api.reference import api_reference

    print(api_reference(), end="")
