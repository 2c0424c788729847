"""The commands that change the registry."""

from typing import Annotated

from typer import Argument, Option, Typer

from gecp import GecpError
from gecp.plugin import log
from gecp.plugin.commands import JsonFlag, LangOption, print_fields, print_json
from gecp_registry import garbage, rows, schema
from gecp_registry.api import Registry
from gecp_registry.cli.describing import Name
from gecp_registry.cli.output import Csv, plain, print_rows
from gecp_registry.database import Database

app = Typer()

_BEATEN = Option("--beaten", help="Also remove runs' results and imports that lead no benchmark.")
_UNFINISHED = Option("--unfinished", help="Also abandon failed and interrupted runs.")


@app.command()
def alias(
    name: Annotated[str | None, Argument(help="Such as production. Without it, list all.")] = None,
    ref: Annotated[str | None, Argument(help="The checkpoint to point it at.")] = None,
    remove: Annotated[bool, Option("--remove", help="Remove the alias.")] = False,
    lang: LangOption = None,
    json: JsonFlag = False,
    csv: Csv = False,
) -> None:
    """Name a checkpoint. An alias works wherever an id does, and each language has its own."""
    registry = Registry()
    if remove:
        if not name or ref:
            raise GecpError("Give only the alias to remove: gecp registry alias NAME --remove")
        log.info(f"Removed {name}, which was {registry.remove_alias(name, lang).checkpoint}.")
    elif name and ref and (before := registry.set_alias(name, ref, lang)):
        log.info(f"{name} was {before.checkpoint}.")
    listed = [row for row in registry.aliases(lang) if name in (None, row.alias)]
    if name and not (listed or remove):
        raise GecpError(f"No alias is called {name!r}. Set it: gecp registry alias NAME REF")
    if listed or json or csv or not remove:
        print_rows(rows.Alias, listed, json, csv, plain("alias", "lang", "checkpoint", "moved"))


@app.command()
def note(
    name: Name,
    text: Annotated[str, Argument(help="The note. An empty text removes it.")],
    lang: LangOption = None,
) -> None:
    """Set the note of a run or a checkpoint, which `show` prints."""
    if before := Registry().set_note(name, text, lang):
        log.info(f"The note was: {before}")


@app.command()
def tag(
    name: Name,
    tags: Annotated[list[str], Argument(help="Such as paper or ablation.")],
    remove: Annotated[bool, Option("--remove", help="Remove the tags.")] = False,
    lang: LangOption = None,
) -> None:
    """Tag a run or a checkpoint, for the filter --tag."""
    now = Registry().tag(name, *tags, remove=remove, lang=lang)
    log.info(f"The tags of {name}: {', '.join(now) or 'none'}.")


@app.command()
def corpora(json: JsonFlag = False, csv: Csv = False) -> None:
    """List the data that was trained or scored on, with its licences."""
    columns = plain("name", "fingerprint", "sentences", "licence")
    print_rows(rows.CorpusRow, Registry().corpora(), json, csv, columns)


@app.command()
def licence(
    data: Annotated[str, Argument(help="A file, or a corpus's name or fingerprint.")],
    licence: Annotated[str, Argument(help="Such as MIT.")],
) -> None:
    """Record a corpus's licence, for the filter --licence."""
    Registry().set_licence(data, licence)


@app.command()
def gc(
    dry_run: Annotated[bool, Option("--dry-run", help="Only list what would go.")] = False,
    beaten: Annotated[bool, _BEATEN] = False,
    unfinished: Annotated[bool, _UNFINISHED] = False,
    json: JsonFlag = False,
    csv: Csv = False,
) -> None:
    """Free disk space. Best, aliased and open checkpoints stay, and so do all records."""
    database = schema.open_database(oldest=garbage.OLDEST_SCHEMA)
    folders = garbage.collect(database, dry_run, beaten, unfinished)
    if folders or json or csv:
        columns = plain("name") | {"MB": lambda row: f"{row.bytes / 1e6:,.0f}"} | plain("reason")
        print_rows(rows.Garbage, folders, json, csv, columns)
    total = sum(folder.bytes for folder in folders) / 1e6
    log.info(f"{'Would free' if dry_run else 'Freed'} {total:,.0f} MB in {len(folders)} folder(s).")


@app.command()
def delete(
    run: Annotated[str, Argument(help="A run's id or name.")], json: JsonFlag = False
) -> None:
    """Delete a run for good, with its folder, its checkpoints and their scores."""
    deleted = Registry().delete(run)
    if json:
        print_json({"run": deleted.name, "path": deleted.path, "bytes": deleted.bytes})
    log.info(f"Deleted run {deleted.name}, and freed {deleted.bytes / 1e6:,.0f} MB.")


@app.command()
def upgrade(json: JsonFlag = False) -> None:
    """Back the registry up and migrate it, as any command does that finds an older schema."""
    backup = schema.upgrade(Database())
    (print_json if json else print_fields)({"schema": schema.SCHEMA, "backup": backup})


@app.command()
def copy(url: Annotated[str, Argument(help="Such as postgresql://user@host/gecp.")]) -> None:
    """Copy the registry into an empty database."""
    count = Registry().copy_to(url)
    log.info(f"Copied {count:,} rows. Set GECP_DATABASE_URL to use the copy.")
