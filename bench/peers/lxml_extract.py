"""Writes a row of rows.jsonl for each page of a bundle: a line "LENGTH URL", then that many bytes of UTF-8.

python lxml_extract.py BUNDLE FIELDS_AS_JSON [TAG_TO_DROP...]
"""

import json
import sys

from lxml import etree

bundle_path, fields_json, *dropped_tags = sys.argv[1:]
BLANKS = "".join(map(chr, range(0x21)))
parser = etree.HTMLParser(encoding="utf-8", collect_ids=False)
string_of = etree.XPath("string()", smart_strings=False)


def text_of(node):
    return node if isinstance(node, str) else string_of(node)


def reader(field):
    select = etree.XPath(field["xpath"], smart_strings=False)
    if field.get("list"):
        return lambda root: [text_of(node).strip(BLANKS) for node in select(root)]
    return lambda root: "".join(map(text_of, select(root))).strip(BLANKS)


readers = {name: reader(field) for name, field in json.loads(fields_json).items()}

with open(bundle_path, "rb") as bundle, open("rows.jsonl", "w", encoding="utf-8") as rows:
    while head := bundle.readline():
        length, url = head.decode().split()
        root = etree.fromstring(bundle.read(int(length)), parser)
        if dropped_tags:
            etree.strip_elements(root, *dropped_tags, with_tail=False)
        row = {"url": url, **{name: read(root) for name, read in readers.items()}}
        print(json.dumps(row, ensure_ascii=False), file=rows)
