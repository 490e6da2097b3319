from kyc.cli.main import main

main()
