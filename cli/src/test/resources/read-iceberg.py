"""Reads each table that a line of the input names, and answers as TrinoQueries.java does.

The argument is the address of a REST catalog.
"""
import sys

from pyiceberg.catalog import load_catalog


def encoded(value):
    if value is None:
        return "NULL"
    return (value.hex().upper() if isinstance(value, bytes) else str(value)).encode().hex()


catalog = load_catalog("lake", type="rest", uri=sys.argv[1])
for name in sys.stdin:
    table = catalog.load_table(name.strip())
    fields = table.schema().fields
    lines = [[field.name for field in fields], [field.field_type for field in fields]]
    for line in lines + [row.values() for row in table.scan().to_arrow().to_pylist()]:
        print(",".join(map(encoded, line)))
    print("OK", flush=True)
