"""Database URLs, and sentences about them that hold no password."""

from typing import Any

import sqlalchemy as sa

from shared.errors import ConfigError
from shared.redaction import redact, register_secret

CONNECT_SECONDS = 5
_DRIVERS = {
    "sqlite": "sqlite",
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
}


def database_url(text: str, source: str) -> sa.URL:
    invalid = ConfigError(
        f"{source} is not a URL such as sqlite:///file.db or postgresql://user@host/name. "
        "In a password, write @ as %40."
    )
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise invalid from None
    driver = _DRIVERS.get(url.get_backend_name())
    # A bare @ in the password leaves the rest of it in the host or the name, which get printed.
    if not driver or url.database in (None, "", ":memory:") or (url.host and text.count("@") > 1):
        raise invalid
    register_secret(password_of(url))
    return url.set(drivername=driver)


def password_of(url: sa.URL) -> str:
    return url.password or str(url.query.get("password", ""))


def postgres_settings(url: sa.URL, options: str) -> dict[str, Any]:
    """Connection arguments that add these server options to the URL's own."""
    return {
        "connect_timeout": CONNECT_SECONDS,
        "options": f"{url.query.get('options', '')} {options}",
    }


def describe_failure(url: sa.URL, error: Exception) -> str:
    place = f"{url.database} on {url.host}" if url.host else url.database
    cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
    return redact(f"Cannot use the database {place}: {cause.rstrip('.')}.", password_of(url))
