"""Start the chat: `python kyc_agent.py` is the same as `kyc`."""

from kyc.cli.main import main

if __name__ == "__main__":
    main()
