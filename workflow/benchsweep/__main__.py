from benchsweep.cli.main import main

main()
