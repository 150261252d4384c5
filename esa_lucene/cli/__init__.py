"""The command line. It parses and prints, and nothing else."""

from esa_lucene.cli.app import new_app, run
from esa_lucene.cli.demo import DEMO_INDEX, demo_index, demo_pairs
from esa_lucene.cli.options import (
    AsJson,
    FileOptions,
    Gold,
    IndexFolder,
    K,
    OutFile,
    SkipBad,
    choice,
    default_out,
    index_folder,
)
from esa_lucene.cli.printing import (
    deliver,
    deliver_scores,
    print_indented,
    print_json,
    print_table,
    warn_empty,
)
from esa_lucene.cli.serving import ServerOptions, collection_parts
from esa_lucene.cli.texts import PairArguments, Text, TextArguments
