import sys

from kg_pipeline.cli import main

sys.exit(main())
