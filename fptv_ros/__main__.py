"""`python -m fptv_ros` is `fptv`."""

from .cli.main import main

raise SystemExit(main())
