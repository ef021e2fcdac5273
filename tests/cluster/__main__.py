import os
import subprocess
import sys
import tempfile
from pathlib import Path

from cluster import Cluster, why_unavailable

if reason := why_unavailable():
    sys.exit(reason)
with tempfile.TemporaryDirectory() as logs:
    cluster = Cluster(Path(logs))
    status = subprocess.call([*cluster.enter(os.getcwd()), *(sys.argv[1:] or ["bash"])])
    cluster.stop()
sys.exit(status)
