from esa_lucene.files import ReadOptions, read_records
from esa_lucene.files.records import PAIRS


def read_pairs(source, options=None):
    return ((row["a"], row["b"]) for row in read_records(source, PAIRS, options or ReadOptions()))
