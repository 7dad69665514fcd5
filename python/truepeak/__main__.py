"""`python -m truepeak` is the program, for an environment whose programs are not on the path."""

import os
import signal
import subprocess
import sys

from ._errors import Error
from ._installation import program

try:
    command = [program(), *sys.argv[1:]]
except Error as error:
    sys.exit(f"error: {error}")

if sys.platform == "win32":
    # Windows cannot replace a process. Ctrl-C reaches the program too, which then saves what it has.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))
else:
    # Python ignores these, and a watched command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(command[0], command)
