"""Records to an index. The joining and sorting happen in SQLite's temporary files, so memory stays flat."""

import json
import logging
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from biodivbert.core.errors import BiodivbertError, InputError
from biodivbert.core.files import replacing
from biodivbert.core.name_keys import key, stem
from biodivbert.linking.entries import RANKS, Entry, Form, Merged, Name, Record, SameAs, pack_lineage, unpack_lineage
from biodivbert.linking.everyday import ONE_SPECIES_WORDS
from biodivbert.linking.index import FORMAT_VERSION, About, word_group

logger = logging.getLogger(__name__)

_BATCH = 20_000
# Vocabularies give "shark" to a moth and "abalone" to one abalone. A word that ends the names of this many species
# is no name of any one of them.
_GROUP_SIZE = 8
_SPECIES_OR_ABOVE = re.compile(r"([A-Z][a-z]+)(?: ([a-z][a-z-]{2,}))?")

_SCHEMA = f"""
PRAGMA journal_mode = OFF; PRAGMA temp_store = FILE; PRAGMA cache_size = -32768; PRAGMA temp.cache_size = -65536;
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE about (json);
CREATE TABLE entries (n INTEGER PRIMARY KEY, id, name, rank, lineage, same_as, common_names,
                      country, region, latitude, longitude, population);
CREATE TABLE lineages (n INTEGER PRIMARY KEY, text);
CREATE TABLE names (key, form, entry, written, PRIMARY KEY (key, form, entry)) WITHOUT ROWID;
CREATE TABLE groups (label PRIMARY KEY, words) WITHOUT ROWID;
CREATE TEMP TABLE new_entries (id UNIQUE, name, rank, parent, lineage,
                               country, region, latitude, longitude, population);
CREATE TEMP TABLE new_names (id, text, form, key);
CREATE TEMP TABLE new_same_as (id, other);
CREATE TEMP TABLE new_merged (old PRIMARY KEY, id);
CREATE TEMP TABLE latin (genus, epithet);
"""

_STEPS = f"""
UPDATE new_names SET id = new_merged.id FROM new_merged WHERE old = new_names.id;
UPDATE new_same_as SET id = new_merged.id FROM new_merged WHERE old = new_same_as.id;
UPDATE new_entries SET name = text FROM new_names WHERE name = '' AND form = 0 AND new_names.id = new_entries.id;

CREATE TEMP TABLE parents AS SELECT id, parent, CASE WHEN rank IN {RANKS} THEN rank || '\t' || name || '\t' ELSE '' END step
  FROM new_entries WHERE id IN (SELECT parent FROM new_entries);
CREATE INDEX temp.children ON parents (parent);
CREATE TEMP TABLE paths (id PRIMARY KEY, path);
WITH RECURSIVE down (id, path) AS (
  SELECT id, step FROM parents WHERE parent IS NULL OR parent = id OR parent NOT IN (SELECT id FROM parents)
  UNION ALL
  SELECT parents.id, path || step FROM down JOIN parents ON parent = down.id AND parents.id != down.id
) INSERT INTO paths SELECT * FROM down;

CREATE TEMP TABLE above (n INTEGER PRIMARY KEY, text);
INSERT INTO above SELECT new_entries.rowid,
  CASE WHEN lineage IS NULL THEN path WHEN path IS NULL THEN lineage ELSE merge_lineages(path, lineage) END
  FROM new_entries LEFT JOIN paths ON paths.id = parent AND parent != new_entries.id;
CREATE TEMP TABLE distinct_above (text UNIQUE);
INSERT OR IGNORE INTO distinct_above SELECT text FROM above WHERE text != '';
INSERT INTO lineages SELECT rowid, text FROM distinct_above;

CREATE TEMP TABLE others (id PRIMARY KEY, text);
INSERT INTO others SELECT id, group_concat(other, '\t') FROM (SELECT DISTINCT * FROM new_same_as ORDER BY 1, 2) GROUP BY id;
CREATE TEMP TABLE common (id PRIMARY KEY, text);
INSERT INTO common SELECT id, group_concat(text, '\t') FROM (
  SELECT DISTINCT id, text FROM new_names WHERE form IN ({Form.PREFERRED:d}, {Form.COMMON:d}) ORDER BY 1, 2
) GROUP BY id;

CREATE TEMP TABLE species_names AS SELECT new_names.rowid n, id, text FROM new_names CROSS JOIN new_entries USING (id)
  WHERE form IN ({Form.PREFERRED:d}, {Form.COMMON:d}) AND rank = 'species';
CREATE TEMP TABLE group_words AS SELECT head(text, column1) word FROM species_names, (VALUES (1), (2))
  GROUP BY 1 HAVING word NOTNULL AND count(DISTINCT id) >= {_GROUP_SIZE};
DELETE FROM new_names WHERE rowid IN (SELECT n FROM species_names WHERE stem(text) IN group_words);

INSERT INTO entries SELECT new.rowid, new.id, name, rank, distinct_above.rowid, others.text, common.text,
                           country, region, latitude, longitude, population
  FROM new_entries new JOIN above ON n = new.rowid LEFT JOIN distinct_above ON distinct_above.text = above.text
  LEFT JOIN others ON others.id = new.id LEFT JOIN common ON common.id = new.id ORDER BY new.rowid;

INSERT OR IGNORE INTO names SELECT key, form, new_entries.rowid, nullif(text, name)
  FROM new_names CROSS JOIN new_entries USING (id) WHERE key != '' ORDER BY 1, 2, 3, 4;

INSERT INTO groups SELECT 'genus:' || genus, group_concat(DISTINCT epithet) FROM latin WHERE epithet NOTNULL GROUP BY genus;
INSERT INTO groups SELECT 'epithet:' || epithet, group_concat(DISTINCT genus) FROM latin WHERE epithet NOTNULL GROUP BY epithet;
INSERT INTO groups SELECT word_group(genus, length(genus)), group_concat(DISTINCT genus) FROM latin WHERE epithet ISNULL GROUP BY 1;
""".split(";")[:-1]  # noqa: E501


def build_index(path: Path, records: Iterable[Record], about: About) -> About:
    """Writes the index, which takes the place of an earlier one only when it is whole."""
    try:
        with replacing(path) as partial, closing(sqlite3.connect(partial)) as database:
            database.executescript(_SCHEMA)
            for function in (_head, _merge_lineages, stem, word_group):
                database.create_function(function.__name__.lstrip("_"), -1, function, deterministic=True)
            _stage(database, iter(records), about)
            for step in tqdm(_STEPS, f"indexing {about.name}", unit="step", disable=None, leave=False):
                database.execute(step)
            _describe(database, about)
            database.commit()
    except sqlite3.OperationalError as error:
        raise BiodivbertError(f"cannot write the index {path}: {error}") from None
    return about


def _stage(database: sqlite3.Connection, records: Iterator[Record], about: About) -> None:
    with tqdm(desc=f"reading {about.name}", unit=" records", unit_scale=True, disable=None, leave=False) as bar:
        while batch := list(islice(records, _BATCH)):
            entries = [record for record in batch if type(record) is Entry]
            names = [(*entry[:2], 0, key(entry.name)) for entry in entries if entry.name]
            names += [(each.id, each.text, int(each.form), key(each.text)) for each in batch if type(each) is Name]
            database.executemany("INSERT OR IGNORE INTO new_entries VALUES (?,?,?,?,?,?,?,?,?,?)", entries)
            database.executemany("INSERT INTO new_names VALUES (?,?,?,?)", names)
            database.executemany("INSERT INTO new_same_as VALUES (?,?)", (r for r in batch if type(r) is SameAs))
            database.executemany(
                "INSERT OR IGNORE INTO new_merged VALUES (?,?)", (r for r in batch if type(r) is Merged)
            )
            if about.kind == "taxa":
                latin = (_SPECIES_OR_ABOVE.fullmatch(name[1]) for name in names if name[2] <= 1)
                database.executemany("INSERT INTO latin VALUES (?,?)", (match.groups() for match in latin if match))
            bar.update(len(batch))


def _describe(database: sqlite3.Connection, about: About) -> None:
    def count(rows: str) -> int:
        return int(database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])

    about.entries, about.names = count("entries"), count("names")
    if not about.entries:
        raise InputError(about.sources[0]["location"], "there is no entry with an id and a name")
    for table, what in (("new_names", "names"), ("new_same_as", "cross-references")):
        if strays := count(f"{table} WHERE id NOT IN (SELECT id FROM new_entries)"):
            logger.info("%s: %s left out, as their id is not in the vocabulary: %s", about.name, what, f"{strays:,}")
    if group_words := count("species_names WHERE stem(text) IN group_words"):
        logger.info("%s: species' common names left out, as they name a group: %s", about.name, f"{group_words:,}")
    database.execute("INSERT INTO about VALUES (?)", (json.dumps(asdict(about)),))


def _head(common_name: str, length: int) -> str | None:
    """The last words of a longer name."""
    words = common_name.split()
    head = stem(" ".join(words[-length:]))
    return head if len(words) > length and head not in ONE_SPECIES_WORDS else None


def _merge_lineages(from_parents: str, from_columns: str) -> str | None:
    return pack_lineage(unpack_lineage(from_columns) | unpack_lineage(from_parents))
