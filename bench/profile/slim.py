"""Copies traces into a folder without what truepeak does not read, to keep them small and free of local paths."""

import argparse
import gzip
import json
from pathlib import Path

ARGUMENTS = {"External id", "correlation", "Sequence number", "device", "stream", "grid", "block", "bytes"}
SHAPES = {"Input Dims", "Input type", "Input Strides", "Concrete Inputs"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", type=Path, nargs="+")
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    for path in options.traces:
        trace = json.loads(gzip.decompress(path.read_bytes()))
        events = [event for event in trace["traceEvents"] if event["ph"] == "X" and event["cat"] != "Trace"]
        for event in events:
            event["args"] = {key: value for key, value in event.get("args", {}).items() if key in ARGUMENTS | SHAPES}
        text = json.dumps({"deviceProperties": trace["deviceProperties"], "traceEvents": events}, separators=(",", ":"))
        (options.folder / path.name).write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
