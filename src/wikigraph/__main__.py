from wikigraph.cli.main import main

main()
