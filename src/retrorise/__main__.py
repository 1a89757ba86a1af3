from retrorise.cli import main

main()
