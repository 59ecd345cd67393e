import gc
import sys

# Imports leave no garbage, and looking for some would take a quarter of the start.
gc.disable()
from p12_daily_report.commands import run  # noqa: E402

gc.freeze()
gc.enable()
sys.exit(run(sys.argv[1:]))
