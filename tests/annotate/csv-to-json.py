"""Reads CSV with a header from standard input, and writes its rows as JSON objects."""

import csv
import json
import sys

json.dump(list(csv.DictReader(sys.stdin)), sys.stdout)
