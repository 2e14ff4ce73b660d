"""Prints xprof's figures and time for XSpace files, to set beside `tbgo profile`.

Needs `pip install xprof`. Usage: python xprof_overview.py FILE.xplane.pb...
"""

import json
import resource
import shutil
import sys
import tempfile
import time

from xprof.convert import raw_to_tool_data

for path in sys.argv[1:]:
    # xprof leaves caches beside the file, which would spoil the next timing.
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copy(path, folder)
        began = time.perf_counter()
        data, _ = raw_to_tool_data.xspace_to_tool_data([copy], "overview_page", {})
        seconds = time.perf_counter() - began
    tables = json.loads(data)
    facts = {key: value for table in tables for key, value in table.get("p", {}).items()}
    steps = max((len(table["rows"]) for table in tables if "steptime_ms_average" in table.get("p", {})), default=0)
    usage = resource.getrusage(resource.RUSAGE_SELF)
    print(
        f"{path}: {steps} steps of {facts.get('steptime_ms_average')} ms, in {seconds:.1f} s,"
        f" peak {usage.ru_maxrss // 1000} MB. {facts.get('statement')}"
    )
