import sys

from p02_quickstart.probe.command import main

sys.exit(main())
