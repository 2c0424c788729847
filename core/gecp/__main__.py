from gecp.cli import main

main()
