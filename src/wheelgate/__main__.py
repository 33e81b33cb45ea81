from wheelgate.cli.main import main

raise SystemExit(main())
