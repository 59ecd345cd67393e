"""Who gets a report: the tenants of a TOML file, or else the two demo tenants."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import httpx2
import sqlalchemy as sa
from pydantic import BaseModel, Field, ValidationError

from p12_daily_report.urls import database_url, password_of
from shared.config import VARIABLES
from shared.environment import read_environment
from shared.errors import ConfigError
from shared.redaction import register_secret

DEFAULT_FILE = Path("tenants.toml")
DEFAULT_TARGET = Decimal(2)
REPORT_HOUR = 9
MAX_FILE_BYTES = 5_000_000


@dataclass(frozen=True)
class Tenant:
    name: str
    zone: ZoneInfo
    database: sa.URL = field(repr=False)
    table: str = "sales"
    target_percent: Decimal = DEFAULT_TARGET
    webhook: str | None = field(default=None, repr=False)
    demo: bool = False

    def yesterday(self) -> date:
        return datetime.now(self.zone).date() - timedelta(days=1)

    def latest_due(self, now: datetime) -> date:
        """The last day whose report has come due."""
        local = now.astimezone(self.zone)
        return local.date() - timedelta(days=1 if local.hour >= REPORT_HOUR else 2)


class _Entry(BaseModel, extra="forbid"):
    time_zone: ZoneInfo
    database: str | None = None
    database_env: str | None = None
    table: str = Field("sales", min_length=1)
    target_percent: Decimal = Field(DEFAULT_TARGET, ge=-100, le=1000)
    webhook: str | None = None
    webhook_env: str | None = None


def demo_tenants(folder: Path = Path(".deepagent")) -> dict[str, Tenant]:
    def tenant(name: str, zone: str) -> Tenant:
        url = sa.URL.create("sqlite", database=str(folder.resolve() / f"sales_{name}.db"))
        return Tenant(name, ZoneInfo(zone), url, demo=True)

    return {"acme": tenant("acme", "Asia/Shanghai"), "globex": tenant("globex", "America/New_York")}


def load_tenants(path: Path | None = None) -> dict[str, Tenant]:
    if path is None and not DEFAULT_FILE.exists():
        return demo_tenants()
    path = path or DEFAULT_FILE
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ConfigError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
        tables = tomllib.loads(path.read_text("utf-8-sig"), parse_float=Decimal)
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise ConfigError(f"{path} is not TOML in UTF-8: {error}.") from None
    if not tables or not all(isinstance(table, dict) for table in tables.values()):
        raise ConfigError(f"{path} needs a [name] line for each tenant, above its settings.")
    variables = read_environment(VARIABLES).values
    return {name: _tenant(name, table, path, variables) for name, table in tables.items()}


def find_tenant(tenants: Mapping[str, Tenant], name: str) -> Tenant:
    if name not in tenants:
        raise ConfigError(
            f"Unknown tenant: {name}. Add it to the tenants file and restart the workers, "
            f"or use one such as {', '.join(list(tenants)[:5])}."
        )
    return tenants[name]


def _tenant(name: str, table: dict[str, Any], path: Path, variables: Mapping[str, str]) -> Tenant:
    where = f"{path}, [{name}]"
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", name):  # it goes into HTTP headers
        raise ConfigError(f"{where}: a name is up to 40 ASCII letters, digits, - and _.")
    try:
        entry = _Entry.model_validate(table)
    except ValidationError as error:
        problems = "; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors())
        keys = ", ".join(_Entry.model_fields)
        raise ConfigError(f"{where}: {problems}. The keys are {keys}.") from None

    def setting(key: str, written: str | None, variable: str | None) -> str | None:
        if variable is None:
            return written
        if written is not None:
            raise ConfigError(f"{where}: give {key} or {key}_env, not both.")
        if not variable.isidentifier():  # not repeated: it may be the secret itself
            raise ConfigError(f"{where}: {key}_env takes the name of a variable.")
        if variable not in variables:
            raise ConfigError(f"{where}: set {variable} in .env or in the environment.")
        return variables[variable]

    text = setting("database", entry.database, entry.database_env)
    if text is None:
        raise ConfigError(f"{where}: give database or database_env.")
    url = database_url(text, f"{where}: the database")
    if entry.database and password_of(url):
        raise ConfigError(
            f"{where}: put a URL with a password in a variable, named by database_env."
        )
    if url.drivername == "sqlite":
        url = url.set(database=str(path.resolve().parent / str(url.database)))
    webhook = setting("webhook", entry.webhook, entry.webhook_env)
    if webhook is not None:
        if not _is_http(webhook):
            raise ConfigError(f"{where}: the webhook is not a URL such as https://host/path.")
        register_secret(webhook)
    return Tenant(name, entry.time_zone, url, entry.table, entry.target_percent, webhook)


def _is_http(text: str) -> bool:
    try:
        url = httpx2.URL(text)
    except httpx2.InvalidURL:
        return False
    return url.scheme in ("http", "https") and bool(url.host)
