"""Loads one of Combline's batches into DuckDB: python3 load-duckdb.py DATABASE FOLDER

The batch and its id are committed together, so a batch that comes twice is loaded once.
"""

import json
import sys
from pathlib import Path

import duckdb

TYPES = {"STRING": "VARCHAR", "BINARY": "BLOB"}
LONGEST_LINE = 64 << 20


def quote(name):
    return '"' + name.replace('"', '""') + '"'


def qualified(table):
    return quote(table["schema"]) + "." + quote(table["table"])


def typed(column):
    name = quote(column["name"])
    if column["type"] == "BINARY":
        return f"from_base64({name}) AS {name}"
    return f"CAST({name} AS {TYPES.get(column['type'], column['type'])}) AS {name}"


def comparable(column):
    # As numbers, 0.0 would equal -0.0.
    name = quote(column["name"])
    return f"CAST({name} AS VARCHAR)" if column["type"] in ("FLOAT", "DOUBLE") else name


def read(db, file, columns):
    """Puts a file's rows into the temporary table `incoming`."""
    db.execute(
        f"""CREATE OR REPLACE TEMP TABLE incoming AS SELECT {", ".join(map(typed, columns))}
        FROM read_csv(?, columns = ?, header = true, auto_detect = false, delim = ',', quote = '"',
          escape = '"', new_line = '\\r\\n', allow_quoted_nulls = false, max_line_size = ?)""",
        [str(file), {column["name"]: "VARCHAR" for column in columns}, LONGEST_LINE],
    )


def delete(db, table, file):
    """Each line removes one row. Without a key, it has the whole row, and there may be equal ones."""
    by_name = {column["name"]: column for column in table["columns"]}
    columns = [by_name[name] for name in table["key"]] or table["columns"]
    read(db, file, columns)
    values = ", ".join(f"{comparable(column)} AS c{i}" for i, column in enumerate(columns))
    equal = " AND ".join(f"old.c{i} IS NOT DISTINCT FROM gone.c{i}" for i in range(len(columns)))
    db.execute(
        f"""DELETE FROM {qualified(table)} WHERE rowid IN (
          SELECT old.place FROM (SELECT rowid AS place, {values} FROM {qualified(table)}) old
          JOIN (SELECT row_number() OVER () AS line, * FROM (
            SELECT {values}, count(*) AS copies FROM incoming GROUP BY ALL)) gone ON {equal}
          QUALIFY row_number() OVER (PARTITION BY gone.line) <= gone.copies)"""
    )


def load(db, table, folder):
    if table["replace"]:
        if any(column["name"] == "rowid" for column in table["columns"]):
            sys.exit(f"{qualified(table)} has a column rowid, which hides DuckDB's own.")
        columns = ", ".join(
            quote(column["name"]) + " " + TYPES.get(column["type"], column["type"])
            for column in table["columns"]
        )
        db.execute(f"CREATE SCHEMA IF NOT EXISTS {quote(table['schema'])}")
        db.execute(f"CREATE OR REPLACE TABLE {qualified(table)} ({columns})")
    for name in table["deletes"]:
        delete(db, table, folder / name)
    for name in table["inserts"]:
        read(db, folder / name, table["columns"])
        db.execute(f"INSERT INTO {qualified(table)} SELECT * FROM incoming")


def main(database, folder):
    batch = json.loads((folder / "batch.json").read_text(encoding="utf-8"))
    if batch["format"] != "csv":
        sys.exit("This script reads only CSV. Take `format` out of the target.")
    with duckdb.connect(database) as db:
        db.begin()
        db.execute("CREATE TABLE IF NOT EXISTS combline_position (source TEXT, batch TEXT)")
        source = [batch["source"]]
        row = db.execute("SELECT batch FROM combline_position WHERE source = ?", source).fetchone()
        last = row[0] if row else None
        if last == batch["id"]:
            return
        if batch["previous"] not in (None, last):
            sys.exit(f"The batch follows {batch['previous']}, but {database} is at {last}.")
        for table in batch["dropped"]:
            db.execute(f"DROP TABLE IF EXISTS {qualified(table)}")
        for table in batch["tables"]:
            load(db, table, folder)
        db.execute("DELETE FROM combline_position WHERE source = ?", source)
        db.execute("INSERT INTO combline_position VALUES (?, ?)", source + [batch["id"]])
        db.commit()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
