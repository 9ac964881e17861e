import sys

from cutlens.cli.main import main

sys.exit(main())
