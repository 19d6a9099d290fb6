from blockwright.cli.main import app

if __name__ == "__main__":  # The processes that read files import this module too.
    app(prog_name="blockwright")
